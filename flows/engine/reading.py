"""Reading one message. Consent has the first word, and then each reader is asked until one is sure."""

from collections.abc import Sequence

from attrs import evolve, frozen

from frontdesk.flows.engine import consent
from frontdesk.flows.engine.commands import Agree, Command, Reading, Request
from frontdesk.flows.engine.example_reader import UNCLEAR, ExampleReader
from frontdesk.flows.engine.reader import Reader, ReadRequest
from frontdesk.flows.engine.rule_reader import RuleReader

_RULES = RuleReader()


@frozen
class Read:
    commands: tuple[Command, ...]
    reader: consent.Source
    consented: bool = False  # the message is a plain yes or an instruction, and these are its commands
    sure: bool = False  # the rules are sure of exactly these commands
    meant: tuple[Command, ...] = ()  # what the message asks for, where the step cannot take that up yet
    leaves_out: bool = False

    @property
    def source(self) -> consent.Source:
        return "consent" if self.consented else self.reader


async def read(request: ReadRequest, readers: Sequence[Reader] = ()) -> Read:
    """The `readers` come after the rules. Their reading has consent only if it is consent's own."""
    consented = _consented(request)
    rules = Reading(consented, sure=True) if consented else await _RULES.read(request)
    meant: tuple[Command, ...] = ()
    asked = [reader for reader in readers if _is_asked(reader, rules, request)]
    for reader in asked:
        reading = await reader.read(evolve(request, by_rules=rules))
        if reading.sure:
            is_same = rules.sure and reading.commands == rules.commands
            return Read(reading.commands, reader.name, is_same and bool(consented), is_same, meant)
        meant = meant or reading.commands
    if meant == UNCLEAR and not rules.sure:  # the rules' guess is overruled, and no reader has a better one
        return Read(UNCLEAR, ExampleReader.name)
    if not meant and rules.meant and (rules.meant.sure or ExampleReader not in map(type, asked)):
        meant = rules.meant.commands
    return Read(rules.commands, _RULES.name, bool(consented), rules.sure, meant, rules.leaves_out)


def _consented(request: ReadRequest) -> tuple[Command, ...]:
    flow, text, scene = request.flow, request.text, request.scene
    grammar = scene.wording.language.consent
    if (shown := flow.quoted(scene)) and consent.is_plain_yes(text, shown, grammar):
        return (Agree(),)
    if order := flow.instruction(scene):
        return consent.instructed(text, order, request.before, grammar)
    return ()


def _is_asked(reader: Reader, rules: Reading, request: ReadRequest) -> bool:
    if any(command.is_confidential for command in rules.commands):
        return False
    if not rules.sure:
        return True
    is_local = isinstance(reader, ExampleReader)
    if request.settings.rules_first:  # words that are only kept for later still have a meaning
        return is_local and rules.commands == (Request(),)
    return not is_local
