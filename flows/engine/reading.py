"""Reading one message: the grammar of consent first, then each reader in turn."""

from collections.abc import Sequence

from attrs import evolve, frozen

from frontdesk.flows.engine.commands import Agree, Command, Reading
from frontdesk.flows.engine.example_reader import UNCLEAR, ExampleReader
from frontdesk.flows.engine.flow import GuardedFlow
from frontdesk.flows.engine.guidance import answer_to_offer
from frontdesk.flows.engine.readers import Reader, ReadRequest, RuleReader, is_yes

_RULES = RuleReader()


@frozen
class Read:
    commands: tuple[Command, ...]
    reader: str
    confirmed: bool  # these commands may spend
    sure: bool = False  # the rules are sure of exactly these commands
    meant: tuple[Command, ...] = ()  # what the message asks for, where the step cannot take that up yet


async def read(request: ReadRequest, readers: Sequence[Reader] = ()) -> Read:
    """The `readers` come after the rules. What one of them reads may spend only if the rules read it too."""
    flow = request.flow
    if (command := _consented(request)) is not None:
        rules, may_spend = Reading((command,), sure=True), True
    else:
        rules, may_spend = await _RULES.read(request), False
    if rules.sure and request.settings.rules_first:
        # Words that are only kept for later still have a meaning, and the local reader costs nothing.
        is_put_off = isinstance(flow, GuardedFlow) and all(map(flow.puts_off, rules.commands))
        readers = [one for one in readers if is_put_off and isinstance(one, ExampleReader)]
    elif rules.sure:
        readers = [one for one in readers if not isinstance(one, ExampleReader)]
    meant: tuple[Command, ...] = ()
    for reader in readers:
        reading = await reader.read(evolve(request, by_rules=rules))
        if reading.sure:
            is_same = reading.commands == rules.commands
            return Read(reading.commands, reader.name, may_spend and is_same, rules.sure and is_same, meant)
        meant = meant or reading.commands
    if meant == UNCLEAR and not rules.sure:  # the rules' guess is overruled, and no reader has a better one
        return Read(UNCLEAR, ExampleReader.name, confirmed=False)
    if not meant and isinstance(flow, GuardedFlow):
        meaning = flow.meaning(request.text, request.scene)
        was_weighed = any(isinstance(one, ExampleReader) for one in readers)
        meant = meaning.commands if meaning.sure or not was_weighed else ()
    return Read(rules.commands, _RULES.name, may_spend, rules.sure, meant)


def _consented(request: ReadRequest) -> Command | None:
    flow, text, scene = request.flow, request.text, request.scene
    if isinstance(flow, GuardedFlow):
        return answer_to_offer(text, scene) or flow.consented(text, scene)
    return Agree() if Agree in request.admitted and is_yes(flow, text, scene) else None
