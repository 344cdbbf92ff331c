"""The rule reader for the support desk: a fast path for common wording. Start at `requests`."""
