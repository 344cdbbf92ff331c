"""Finding a customer's orders by their email."""

MOST_ORDERS = 100  # of one customer


def email_key(email: str) -> str:
    """Not `casefold`, which would make one mailbox of two domains that differ in "ß" and "ss"."""
    return email.strip().lower()
