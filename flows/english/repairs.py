"""Messages about the conversation itself, for the English rule readers."""

from enum import Enum

from frontdesk.flows.engine.language import ENGLISH


class Repair(Enum):
    PERSON = "person"
    START_OVER = "start_over"
    NEVER_MIND = "never_mind"
    REPEAT = "repeat"
    HELP = "help"
    GOODBYE = "goodbye"
    THANKS = "thanks"
    GREET = "greet"


def read_repair(text: str) -> Repair | None:
    """The aside that a message is wholly about."""
    kind = ENGLISH.aside(text)
    return Repair(kind) if kind else None
