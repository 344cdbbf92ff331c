"""The turn engine, and all that is needed to write a flow for it."""

from frontdesk.domain.tags import stored_as
from frontdesk.flows.engine.commands import (
    Agree,
    Aside,
    Cannot,
    Command,
    Decline,
    LookUp,
    OneOf,
    Preview,
    Reading,
    Secret,
    Stated,
)
from frontdesk.flows.engine.driver import call
from frontdesk.flows.engine.errand import Errand
from frontdesk.flows.engine.examples import Examples
from frontdesk.flows.engine.flow import Contact, Decision, Effect, Flow, Scene, Step, Waiting
from frontdesk.flows.engine.parts import (
    NEW_PARAGRAPH,
    Button,
    Buttons,
    Card,
    Cards,
    Count,
    Part,
    Private,
    Quote,
    Say,
    Says,
    Series,
    Table,
    Text,
)
from frontdesk.flows.engine.reply import Outcome
from frontdesk.flows.engine.schemas import Choices
from frontdesk.flows.engine.wording import Wording

__all__ = [
    "NEW_PARAGRAPH",
    "Agree",
    "Aside",
    "Button",
    "Buttons",
    "Cannot",
    "Card",
    "Cards",
    "Choices",
    "Command",
    "Contact",
    "Count",
    "Decision",
    "Decline",
    "Effect",
    "Errand",
    "Examples",
    "Flow",
    "LookUp",
    "OneOf",
    "Outcome",
    "Part",
    "Preview",
    "Private",
    "Quote",
    "Reading",
    "Say",
    "Says",
    "Scene",
    "Secret",
    "Series",
    "Stated",
    "Step",
    "Table",
    "Text",
    "Waiting",
    "Wording",
    "call",
    "stored_as",
]
