"""A message that the rules read only in part may fill what is empty. It overwrites nothing but on a yes."""

from collections.abc import Callable
from datetime import date

from frontdesk.flows.engine.commands import Command, Reading
from frontdesk.flows.engine.flow import Decision
from frontdesk.flows.engine.parts import Button, Buttons, Say
from frontdesk.flows.hotel.commands import Clarify, SetCriteria, SetGuest
from frontdesk.flows.hotel.criteria import set_criteria
from frontdesk.flows.hotel.facts import HotelScene
from frontdesk.flows.hotel.state import TOPICS, Holding, Moving, State, Wishes
from frontdesk.flows.hotel.summary import describe

_ASKED = "did_you_mean"
_LONGEST_NO = 2  # words; a longer refusal may bring its own correction


def held_back(reading: Reading, scene: HotelScene, today: date) -> Reading:
    """The reading, with any guess that would overwrite a value turned into a question."""
    guess = next((command for command in reading.commands if isinstance(command, SetCriteria)), None)
    if reading.sure or guess is None or isinstance(scene.state.phase, Moving):
        return reading
    old, new = scene.state.wishes, set_criteria(guess, scene, today).state.wishes
    moves_an_end = old.check_in not in (None, new.check_in) or old.check_out not in (None, new.check_out)
    if not moves_an_end and set(_changed(old, new)).isdisjoint(old.answered):
        return reading
    # Beside a guest's own details, the rest is a remark.
    details = tuple(command for command in reading.commands if isinstance(command, SetGuest))
    return Reading(details or (Clarify("did_you_mean", meant=guess),))


def suggest(meant: SetCriteria | None, scene: HotelScene, today: date) -> Decision[State]:
    state, wording = scene.state, scene.wording
    outcome = set_criteria(meant or SetCriteria(), scene, today)
    if meant is None or not (topics := _changed(state.wishes, outcome.state.wishes)):
        return Decision(state, outcome.says)
    answers = Button.of(wording(Say("yes")), meant), Button.of(wording(Say("no")), Clarify("unchanged"))
    change = " ".join(wording(describe(topic, outcome.state.wishes)) for topic in topics)
    state = state.released() if isinstance(state.phase, Holding) else state
    return Decision(state, [Say(_ASKED, change=change), Buttons(answers, numbered=True)], ask=False)


def answer(text: str, scene: HotelScene, command: Callable[..., Command]) -> Reading | None:
    """A yes or a no to that question presses its button."""
    language = scene.wording.language
    is_yes = scene.asked == _ASKED and language.consent.plain_yes(text) is not None
    if is_yes or (scene.asked == _ASKED and language.is_refusal(text) and len(text.split()) <= _LONGEST_NO):
        return Reading((command(**scene.buttons[not is_yes].command),), sure=True)
    return None


def _changed(old: Wishes, new: Wishes) -> list[str]:
    def shown(topic: str, wishes: Wishes) -> object:
        return topic in wishes.answered, describe(topic, wishes)

    return [topic for topic in TOPICS if shown(topic, old) != shown(topic, new)]
