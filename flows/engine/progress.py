"""Whether a turn got the customer anywhere."""

from collections.abc import Sequence

from frontdesk.flows.engine.commands import Aside
from frontdesk.flows.engine.guidance import ANSWERED, is_missed
from frontdesk.flows.engine.parts import Say
from frontdesk.flows.engine.reading import Read
from frontdesk.flows.engine.turn_state import TurnState

_AFTER_AN_ANSWER = ("ask_more", "ask_order_later")  # the flow is told of these, so as not to repeat them
_SMALL_TALK = frozenset({"greet", "thanks", "repeat", "goodbye", "start_over", "person", "sorry"})


def take_stock(turn: TurnState, reads: Sequence[Read], before: object) -> bool:
    """Count the turn's trouble, and give whether its message was not understood."""
    flow = turn.flow
    commands = [command for heard in reads for command in heard.commands]
    missed = is_missed(commands, has_meaning=any(heard.meant or heard.reader != "rules" for heard in reads))
    waiting = flow.waiting(turn.state)
    is_same = waiting.question is not None and waiting.question == flow.waiting(before).question
    commands = [command for command in commands if command != Aside("sorry")] or commands
    is_answered = all(command.is_question for command in commands) and Say("verify_first") not in turn.says
    asides = [command.kind for command in commands if isinstance(command, Aside)]
    is_attempt = not (is_answered or (len(asides) == len(commands) and _SMALL_TALK.issuperset(asides)))
    # The rules made a guess, and it changed nothing.
    is_guess = all(heard.reader == "rules" and not (heard.sure or heard.meant) for heard in reads)
    missed = missed or (is_guess and is_attempt and is_same)
    turn.trouble = turn.loaded.trouble.after(missed=missed, stalled=is_attempt and (is_same or turn.refused))
    turn.shows_menu = missed or "help" in asides
    turn.abridges = turn.typed and {"greet", "repeat", "help"}.isdisjoint(asides)
    if "greet" in asides or "repeat" in asides:
        turn.follows = None
    elif (
        not waiting.until
        and any(command.is_question for command in commands)
        and Say("verify_first") not in turn.says
    ):
        turn.follows = turn.follows if turn.follows in _AFTER_AN_ANSWER else ANSWERED
    return missed
