"""What a customer means before they are verified, when there is no order to read their words against."""

from collections.abc import Mapping
from datetime import date

from frontdesk.domain.money import Money
from frontdesk.domain.orders import Line, Order
from frontdesk.flows.customer.credentials import find_credentials, is_small_talk
from frontdesk.flows.customer.reading import LONGEST_READ
from frontdesk.flows.engine.commands import Aside, Decline, Reading, Request
from frontdesk.flows.engine.parts import Say
from frontdesk.flows.engine.wording import Wording
from frontdesk.flows.support.general_terms import TOPICS
from frontdesk.flows.support.jobs.questions import Ask
from frontdesk.flows.support.reader.message import read_customer
from frontdesk.flows.support.reader.situation import Situation
from frontdesk.flows.text.words import words_of

_ANY_ORDER = Order(
    id="?",
    email="someone@example.com",
    currency="USD",
    placed=date(2000, 1, 1),
    lines=(Line(id="line", name="unnamed", quantity=1, unit_price=Money.of(1, "USD")),),
    payments=(),
)


def read_meaning(text: str, changes: Mapping[type, bool]) -> Reading:
    """Only the kinds of these commands mean anything: their items are not the customer's."""
    rest = find_credentials(text[:LONGEST_READ]).rest
    if is_small_talk(rest):
        return Reading((Request(),), sure=True)
    reading = read_customer(rest, Situation("triage", _ANY_ORDER, changes=changes))
    return Reading(
        tuple(command for command in reading.commands if not isinstance(command, Aside | Decline)),
        reading.sure,
    )


def as_policy_question(text: str, meaning: Reading) -> Reading | None:
    """One about "my" goods is kept too, and is answered for the order once that is verified."""
    match meaning.commands:
        case [Ask(topic) as question] if topic in TOPICS:
            is_personal = not {"my", "our"}.isdisjoint(words_of(text))
            return Reading((question, Request()) if is_personal else (question,), meaning.sure)
    return None


def names_the_policy(text: str, wording: Wording) -> Reading | None:
    """For a language that has no rules."""
    said = f" {' '.join(words_of(text[:LONGEST_READ]))} "
    names = (" ".join(words_of(name)) for name in wording(Say("words.policy")).split(","))
    return Reading((Ask("window"),)) if any(f" {name} " in said for name in names) else None
