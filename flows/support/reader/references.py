"""Reading a question about a return's or a ticket's number, in any language."""

import re

from frontdesk.flows.customer import credentials
from frontdesk.flows.engine.commands import Reading
from frontdesk.flows.engine.language import Language
from frontdesk.flows.support.jobs.check_reference import REFERENCE, CheckReference, spelt

_MY_TICKET = re.compile(r"(?i)\b(?:my|the) (?:support )?ticket\b")
_ASKING = re.compile(
    r"(?i)\b(?:what|where|how|any)(?:['’]?s)?\b|\b(?:status|checking|updates?|news|happening|happened|going"
    r"|following|ticket|return|refund|rma|been|has|still|open|there)\b"
)


def read_reference(text: str, language: Language, *, is_idle: bool) -> Reading | None:
    """Only a message that asks nothing else: "cancel RMA-204817" is for another job."""
    found = REFERENCE.search(text)
    if not (found or (language.has_rules and _MY_TICKET.search(text))):
        return None
    command = CheckReference(spelt(found[0]) if found else None)
    if credentials.is_small_talk(_ASKING.sub(" ", REFERENCE.sub(" ", text))):
        return Reading((command,), sure=True)
    return Reading((command,)) if found and is_idle and not language.verbs_in(text) else None
