"""Whom a booking is for."""

import re

from attrs import frozen

from frontdesk.domain.errors import require
from frontdesk.domain.typecheck import checked

GUEST_DETAILS = ("name", "email", "party")
LONGEST_NAME = 100
LONGEST_EMAIL = 254
# Not "printable" to Python, yet part of real names: the no-break and ideographic spaces, and the joiners.
_AS_SPACES = str.maketrans(dict.fromkeys("\u00a0\u3000\u200c\u200d", " "))


@frozen(field_transformer=checked)
class Guest:
    name: str | None = None
    email: str | None = None
    party: int | None = None

    def __attrs_post_init__(self) -> None:
        if self.name is not None:
            name = self.name.translate(_AS_SPACES)
            fits = name.strip() and len(name) <= LONGEST_NAME and name.isprintable()
            require(fits, "bad_name", f"A name is one line of at most {LONGEST_NAME} characters.")
        if self.email is not None:
            plain = len(self.email) <= LONGEST_EMAIL and self.email.isprintable()
            shaped = plain and re.fullmatch(r"[^@\s]+@[^@\s.]+(\.[^@\s.]+)+", self.email)
            require(shaped, "bad_email", "That is not an email address.")
        if self.party is not None:
            require(self.party > 0, "bad_party", "A party is 1 person or more.")

    def lacks(self, required: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(detail for detail in required if getattr(self, detail) is None)
