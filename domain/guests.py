"""Whom a booking is for."""

import re

from attrs import frozen

from frontdesk.domain.errors import require
from frontdesk.domain.json_form import Value
from frontdesk.domain.typecheck import checked

GUEST_DETAILS = ("name", "email", "party")
LONGEST_NAME = 100
LONGEST_EMAIL = 254
# Finds an address in a message, a mistyped one too. `is_email` says whether what it found is valid.
EMAIL_IN_TEXT = r"(?<![\w.+'’&%-])[\w.+'’&%-]*+@[\w-]*+(?:\.[\w-]++)*+"
# Not "printable" to Python, yet part of real names: the no-break and ideographic spaces, and the joiners.
_AS_SPACES = str.maketrans(dict.fromkeys("\u00a0\u3000\u200c\u200d", " "))


def is_email(text: str) -> bool:
    plain = len(text) <= LONGEST_EMAIL and text.isprintable()
    return plain and re.fullmatch(r"[^@\s]+@[^@\s.]+(\.[^@\s.]+)+", text) is not None


@frozen(field_transformer=checked)
class Guest(Value):
    """Whom a booking is for.

    A name is one line of at most 100 characters (`bad_name`), an email has at most 254 (`bad_email`), and a
    party is one person or more (`bad_party`).
    """

    name: str | None = None
    email: str | None = None
    party: int | None = None

    def __attrs_post_init__(self) -> None:
        if self.name is not None:
            name = self.name.translate(_AS_SPACES)
            fits = name.strip() and len(name) <= LONGEST_NAME and name.isprintable()
            require(
                fits,
                "bad_name",
                f"A name is one line of at most {LONGEST_NAME} characters.",
                most=LONGEST_NAME,
            )
        if self.email is not None:
            require(is_email(self.email), "bad_email", "That is not an email address.")
        if self.party is not None:
            require(self.party > 0, "bad_party", "A party is 1 person or more.")

    def lacks(self, required: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(detail for detail in required if getattr(self, detail) is None)
