"""Finding a customer's orders by their email, however it is spelt."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from email_validator import ValidatedEmail

MOST_ORDERS = 100  # of one customer


def email_key(email: str) -> str:
    """The same for a domain and its punycode, and for a phone's curly apostrophe and a straight one.

    Not `casefold`, which would make one mailbox of two domains that differ in "ß" and "ss".
    """
    email = _straight(email).lower()
    valid = None if email.isascii() and "xn--" not in email else _valid(email)
    return valid.normalized if valid else email


def email_spellings(email: str) -> list[str]:
    """Each way in which a record may hold it, in lower case."""
    key = email_key(email)
    forms = (key, key if key.isascii() else mailbox(key) or key, email.strip().lower())
    return [*dict.fromkeys((*forms, *(form.replace("'", "’") for form in forms)))]


def mailbox(email: str) -> str | None:
    """The address as a mail server takes it, or None if no mail can go there. No server is asked."""
    valid = _valid(_straight(email))
    return f"{valid.local_part}@{valid.ascii_domain}" if valid else None


def _straight(email: str) -> str:
    return email.strip().replace("’", "'")


def _valid(email: str) -> "ValidatedEmail | None":
    from email_validator import EmailNotValidError, validate_email

    try:
        return validate_email(email, check_deliverability=False, test_environment=True)
    except EmailNotValidError:
        return None
