"""Whether a message says no. A no spends nothing, so one clause of it is enough."""

from collections.abc import Sequence

from frontdesk.flows.engine.language import ENGLISH
from frontdesk.flows.english.cues import is_question
from frontdesk.flows.text.grammar import Grammar
from frontdesk.flows.text.words import Scan

_LONGEST_ANSWER = 60  # tokens
_PARTS = {
    "surely": "absolutely | definitely | certainly",
    "very": "<surely> | totally | completely | really | just | all | actually",
    "it": "it | that | this | them | (the | my | this | that) <sale>",
    "sale": "return | refund | booking | reservation | quote",
    "act": "confirm | approve | accept | book | reserve | refund | return | process",
    "go": "go ahead | proceed | do (it | that | so)",
    "i": "i | we",
}
_RULES = {
    True: """no | nope | nah | naw | nay | n | negative | no way | 👎 | ❌ | never mind | nevermind
        | [<surely> | of course | i think | better | let us | [i would] rather] not
        | not (now | yet | today | right now | really | at all | this time
            | for now | that [one] | interested)
        | [let us | i will | i (want | would like | need) to] (hold off
            | pass | think (about it | it over)) [on <it>]
        | let me (think [about (it | that) | it over] | sleep on it | get back to you)
        | (let us | i will) wait
        | i (will | need to | will have to) (think about (it | that) | get back to you | decide later)
        | [maybe | perhaps] (later | another time | some other time) | i need more time
        | (cancel | stop | abort | scratch | forget [about] | skip | undo | drop | leave | decline) [<it>]
        | [i think] [i will | i (want | prefer | would like) to
            | i would rather | let me] [just] keep (it | them)
        | [<i>] do not [want (<it> | to) | agree | think so | [want to] (<act> [<it>] | <go>)] [yet]
        | <i> [have] changed (my | our) mind | i (decline | disagree | refuse) | i am not (ready | interested)
        | [(that | this | it) is] [<very>] (wrong | incorrect | false
            | not (right | correct | true | ok | okay))
        | (that | this | it) is (a no | not what i (want | wanted | asked for))""",
    False: """please | and | then | thanks | thank you | actually | sorry | oh | um | hmm | well | wait
        | ok | okay | for now | for the moment | after all | on second (thought | thoughts)""",
}
_GRAMMAR = Grammar(_RULES, _PARTS)
_FILLERS = (["ok"], ["okay"], ["fine"], ["great"], ["alright"])


def is_refusal(text: str) -> bool:
    """A message that also agrees ("no, go ahead") or asks something is neither a yes nor a no."""
    scan = Scan(text)
    if len(scan.words) > _LONGEST_ANSWER:
        return False
    clauses = [[word for word in scan.words[one.start : one.stop] if word != "-"] for one in scan.clauses()]
    if not any(map(_refuses, clauses)) or is_question(scan):
        return False
    return not any(
        one not in _FILLERS and ENGLISH.consent.plain_yes(" ".join(one), ()) is not None for one in clauses
    )


def is_yes_or_no(text: str) -> bool:
    return ENGLISH.consent.plain_yes(text, ("book", "return")) is not None or is_refusal(text)


def _refuses(clause: Sequence[str]) -> bool:
    # "No I want the other one" lacks only its comma; "no idea" is another thing.
    opens_with_no = clause[:1] == ["no"] and clause[1:2] in (["i"], ["that"], ["it"], ["thanks"])
    refusals = (_GRAMMAR.parse(clause) or ()).count(True)
    cancel_out = refusals > 1 and "not" in clause and clause[0] != "no"  # "Don't cancel it."
    return opens_with_no or (refusals > 0 and not cancel_out)
