"""The commands with which a customer proves who they are and picks an order, and how they are read."""

import re
from typing import Annotated

from attrs import field, frozen

from frontdesk.flows import credentials
from frontdesk.flows.engine.commands import Command, OneOf, Secret
from frontdesk.flows.engine.parts import Say
from frontdesk.flows.jobs.state import JobScene
from frontdesk.flows.text.words import words_of

LONGEST_READ = 500  # characters


@frozen
class CustomerSignedIn(Command):
    """The host's word that this is the customer with this email. No step admits it: use `Desk.instruct`."""

    email: Annotated[str, Secret] = field(repr=False)


@frozen
class SelectOrder(Command):
    """Turn to one of the customer's orders."""

    order: Annotated[str, OneOf("orders")]


@frozen
class ListOrders(Command):
    """See their other orders."""

    examples = (
        "Show me all my orders",
        "What else have I ordered from you?",
        "I meant a different order",
        "Can I see my order history?",
        "It's about one of my other orders",
        "List my past purchases",
    )


@frozen
class SendCode(Command):
    """They lack the order number, or want a sign-in code emailed."""

    spends = True  # one of a few mails, so a message can hold only one
    examples = (
        "I don't have my order number",
        "I deleted the confirmation, can you look me up by email?",
        "No idea what the number was",
        "Send me a code instead",
        "The code never arrived",
        "Can you find my order without the number?",
    )
    email: Annotated[str | None, Secret] = None
    order: str | None = None


@frozen
class EnterCode(Command):
    """The emailed code."""

    spends = True  # one of the code's few tries
    code: Annotated[str, Secret]


_NOT = r"(?:i )?(?:(?:do|did|can|have|could) ?n?[o']?t|never|no longer)(?: \w+)??"
_LACK = (
    rf"(?:{_NOT} (?:have|know|remember|recall|find|get|got|see|keep)"
    r"|(?:i(?:'ve| have)? )?(?:lost|forgot(?:ten)?))"
)
_NO_NUMBER = (
    rf"\b(?:{_LACK}|no(?: idea(?: of| about)?)?|without|not sure(?: of| about)?)(?: what| where)?"
    r"(?: my| the| an?| any)? "
    r"(?:order ?(?:(?:number|num|no|id)\b|#)|(?:confirmation|reference) number\b)(?: is\b)?"
)
_NO_ANSWER = (
    rf"\A(?:sorry,? )?(?:{_LACK}|no idea|no clue|not sure)"
    r"(?: it| that| one| the number)?(?: anymore| any more| with me| on me| handy| sorry)?(?=\s*(?:$|[,.!]))"
)
_WANTS_CODE = (
    r"\b(?:(?:re)?send|e-?mail|get|need|want|use)(?: me)?(?: an?| the| another)?"
    r"(?: new| one.time| verification| login| sign.in)? code\b(?: again| instead)?"
)
_NO_CODE = (
    rf"\b(?:resend(?: it)?|send (?:it |one )?again|(?:new|another) code|no (?:code|e-?mail)"
    r"|nothing (?:came|arrived)"
    rf"|{_NOT} (?:get|got|received?) (?:it|one|anything|(?:the|an?|any) (?:code|e-?mail)))\b"
)
_ALL_ORDERS = (
    r"\b(?:(?:show|list|see|view|what are)(?: me)? )?(?:all (?:of )?)?my "
    r"(?:(?:other|past|previous) orders|orders|order history)\b"
)
_OTHER_ORDER = (
    r"\b(?:(?:switch|change) (?:to )?)?(?:another|different|other|wrong) orders?\b|\bswitch orders?\b"
)


def read(text: str, scene: JobScene) -> Command | None:
    """In any language, a button's label may be typed. In English there are other ways to say it."""
    state, text = scene.state, text[:LONGEST_READ]
    if state.challenge and (code := code_in(text)):
        return EnterCode(code)
    is_stranger = state.account is None
    if is_stranger or state.challenge:
        found = credentials.find_credentials(text, has_secret=True)
        email = found.secret if "@" in (found.secret or "") else None
        if without_asking_for_code(text, scene) != text and not (found.order and found.secret):
            return SendCode(email, found.order) if is_stranger else SendCode()
    if state.owned or not is_stranger:
        pattern = f"{_ALL_ORDERS}|{_OTHER_ORDER}" if state.owned else _ALL_ORDERS
        rest = _without(text, pattern, ("menu_orders",), scene)
        if rest != text and credentials.is_small_talk(rest):
            return ListOrders()
    return None


def code_in(text: str) -> str | None:
    """Beside an email, such a number is an order's."""
    return None if "@" in text and "order" in text.lower() else credentials.code_in(text)


def without_asking_for_code(text: str, scene: JobScene) -> str:
    waiting = [_NO_CODE] if scene.state.challenge else []
    lacking = [_NO_NUMBER, _NO_ANSWER] if scene.state.account is None and not scene.state.owned else []
    pattern = "|".join([_WANTS_CODE, *waiting, *lacking])
    return _without(text, pattern, ("menu_no_number", "menu_code"), scene)


def _without(text: str, english: str, labels: tuple[str, ...], scene: JobScene) -> str:
    typed = words_of(text.strip(" .!\"'„“”«»"))
    if any(typed == words_of(scene.wording(Say(label))) for label in labels):
        return ""
    if not scene.wording.language.has_rules:
        return text
    rest, count = re.subn(english, " ", text.replace("’", "'"), flags=re.IGNORECASE)
    return rest if count else text
