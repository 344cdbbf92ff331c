"""Who the customer is, and which accounts that opens. Every desk verifies through `Reception`."""
