"""The staff console: its page, its JSON routes, and who may use them."""
