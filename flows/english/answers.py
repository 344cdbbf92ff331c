"""Yes and no, for the English rule readers."""

from frontdesk.flows.engine.language import ENGLISH


def is_refusal(text: str) -> bool:
    return ENGLISH.is_refusal(text)


def is_yes_or_no(text: str) -> bool:
    return ENGLISH.consent.plain_yes(text, ("book", "return")) is not None or is_refusal(text)
