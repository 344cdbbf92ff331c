"""The local reader. It picks the command whose example sentences a message is like, and fills no field."""

from collections.abc import Sequence
from typing import Any, ClassVar, Literal, Protocol

from attrs import frozen

from frontdesk.flows.engine.commands import Aside, Cannot, Command, Reading, Request
from frontdesk.flows.engine.driver import call
from frontdesk.flows.engine.examples import Examples, merged, packaged
from frontdesk.flows.engine.flow import Flow
from frontdesk.flows.engine.language import Language
from frontdesk.flows.engine.reader import ReadRequest
from frontdesk.flows.engine.tools import about, account_named, as_data, filled, name_of
from frontdesk.flows.text.words import words_of

ALONE, BEFORE_A_MODEL = 0.3, 0.5  # the score at which it reads a message
CAUTION = 0.2  # more, where the message may answer an open question, or a ticket would be opened at once
OVERRULING = 0.4  # at which a message that asks for nothing sets aside a weak guess by the rules
LEAD = 2  # how many times the score of a user's other jobs one of theirs needs
HEAD_START, FOR_EACH_VALUE, MOST_VALUES = 0.1, 0.15, 2
UNCLEAR = (Aside("unclear"),)


class Scorer(Protocol):
    def prepare(self, sets: tuple[Examples, ...]) -> None: ...

    def scores(self, text: str, sets: tuple[Examples, ...]) -> Sequence[float]: ...


@frozen
class ExampleReader:
    scorer: Scorer
    least: float = ALONE
    is_multilingual: bool = True  # if not, it reads only English
    name: ClassVar[Literal["local"]] = "local"

    def prepare(self, flow: Flow[Any, Any], language: Language) -> None:
        """Encode the examples now, so that no customer waits for that."""
        self.scorer.prepare(_sets(flow, language))

    async def read(self, request: ReadRequest) -> Reading:
        flow, scene = request.flow, request.scene
        if not (self.is_multilingual or scene.wording.language.code == "en"):
            return Reading()
        by_rules = tuple(command for command in request.by_rules.commands if command not in UNCLEAR)
        is_waiting = flow.waiting(scene.state).is_busy
        is_plan = len(by_rules) > 1 and any(not slot.listed for it in by_rules for slot, _ in filled(it))
        # No example stands for several requests, for a limit, or for a request that waits for its account.
        is_settled = is_plan or Cannot in map(type, by_rules) or Request() in by_rules[1:]
        if (is_waiting and by_rules) or is_settled or not any(map(str.isalpha, request.text)):
            return Reading()
        sets = _sets(flow, scene.wording.language)
        scores = await call(self.scorer.scores, request.text, sets)
        guessed = [_head_start(by_rules, examples.command) for examples in sets]
        place = max(range(len(sets)), key=lambda at: scores[at] + guessed[at])
        score, best = scores[place], sets[place]
        if best.command is None:
            is_weak_guess = 0 < max(guessed) < HEAD_START + FOR_EACH_VALUE * MOST_VALUES
            return Reading(UNCLEAR) if is_weak_guess and score >= OVERRULING else Reading()
        least = self.least + CAUTION * (is_waiting or best.command == Aside("person"))
        is_refused = _negates(request.text, best.command, scene.wording.language)
        if score < least or ((is_waiting or is_refused) and not best.keeps_place):
            return Reading()
        if guessed[place]:
            same = (ruled for ruled in by_rules if _is_same_request(ruled, best.command))
            return Reading(tuple(same), sure=True)  # with the items and reasons that the rules found
        if _is_own(best) and _is_in_doubt(request, place, sets, scores):
            return Reading()
        # A command that the step does not admit still tells what was meant.
        command = about(best.command, account_named(by_rules[0]) if by_rules else None)
        return Reading((command,), sure=request.admits(command))


def _is_own(examples: Examples) -> bool:
    return not (examples._from_language or examples.keeps_place or examples.command is None)


def _is_in_doubt(request: ReadRequest, place: int, sets: Sequence[Examples], scores: Sequence[float]) -> bool:
    """A user's jobs share their nouns, and an encoder finds "book a flight" very like "cancel a flight"."""
    kind, words = type(sets[place].command), set(words_of(request.text))
    acts = request.scene.wording.language.consent.acts_meant_by(words) & words
    if acts and acts.isdisjoint(words_of(" ".join((name_of(kind), *sets[place].sentences)))):
        return True
    rivals = (at for at, other in enumerate(sets) if _is_own(other) and type(other.command) is not kind)
    return any(scores[at] * LEAD > scores[place] for at in rivals)


def _negates(text: str, command: Command, language: Language) -> bool:
    """An encoder finds "don't cancel it" very like "cancel it"."""
    verbs = language.verbs_in(text)
    return not verbs.isdisjoint(name_of(type(command)).split("_")) and language.negates(text, verbs)


def _sets(flow: Flow[Any, Any], language: Language) -> tuple[Examples, ...]:
    return merged([*packaged(language, "engine", ()), *flow.example_sets(language), *flow.faq.example_sets()])


def _head_start(by_rules: Sequence[Command], command: Command | None) -> float:
    """The rules' guess counts for something, and for more where they found an item or a reason to go on."""
    same = [ruled for ruled in by_rules if _is_same_request(ruled, command)]
    values = [
        value for ruled in same if ruled != command for _, value in filled(ruled) if type(value) is not bool
    ]
    return HEAD_START + FOR_EACH_VALUE * min(len(values), MOST_VALUES) if same else 0


def _is_same_request(ruled: Command, chosen: Command | None) -> bool:
    """A bare command stands for any of its kind. One with a value, such as a topic, only for itself."""
    if chosen is None or type(ruled) is not type(chosen):
        return False
    return ruled == chosen or not as_data(chosen)["arguments"]
