"""Reading one message: the grammar of consent first, then each reader in turn."""

from collections.abc import Sequence
from typing import Any

from attrs import evolve, frozen

from frontdesk.flows.engine.commands import Agree, Command, Reading
from frontdesk.flows.engine.flow import Flow, GuardedFlow
from frontdesk.flows.engine.readers import Reader, ReadRequest, RuleReader, is_yes

_RULES = RuleReader()


@frozen
class Read:
    commands: tuple[Command, ...]
    reader: str
    confirmed: bool  # these commands may spend
    sure: bool = False  # the rules are sure of exactly these commands


async def read(request: ReadRequest, readers: Sequence[Reader] = ()) -> Read:
    """The `readers` come after the rules. What one of them reads may spend only if the rules read it too."""
    if (command := _consented(request)) is not None:
        rules, may_spend = Reading((command,), sure=True), True
    else:
        rules = await _RULES.read(request)
        may_spend = rules.sure and all(_may_vouch(request.flow, one) for one in rules.commands)
    for reader in () if rules.sure and request.settings.rules_first else readers:
        if (reading := await reader.read(evolve(request, by_rules=rules))).sure:
            is_same = reading.commands == rules.commands
            return Read(reading.commands, reader.name, may_spend and is_same, rules.sure and is_same)
    return Read(rules.commands, _RULES.name, may_spend, rules.sure)


def _consented(request: ReadRequest) -> Command | None:
    flow, text, scene = request.flow, request.text, request.scene
    if isinstance(flow, GuardedFlow):
        return flow.consented(text, scene)
    return Agree() if Agree in request.admitted and is_yes(flow, text, scene) else None


def _may_vouch(flow: Flow[Any, Any], command: Command) -> bool:
    return not isinstance(command, Agree) and not (isinstance(flow, GuardedFlow) and flow.guards(command))
