"""Messages about the conversation itself, which every flow must answer."""

from enum import Enum

from frontdesk.flows.english.cues import is_negated
from frontdesk.flows.text.grammar import Grammar
from frontdesk.flows.text.words import Phrases, Scan

_LONGEST_REPAIR = 40  # tokens


class Repair(Enum):
    """In order of precedence: "thanks, bye" is a goodbye."""

    PERSON = "person"
    START_OVER = "start_over"
    NEVER_MIND = "never_mind"
    REPEAT = "repeat"
    HELP = "help"
    GOODBYE = "goodbye"
    THANKS = "thanks"
    GREET = "greet"


_STAFF = (
    "human, person, agent, representative, rep, manager, supervisor, operator, someone, somebody,"
    "anyone, staff, employee, customer service, customer support, support"
)
_PARTS = {
    "can_you": "(can | could | would | will) you [please] | i (need | want | would like) you to",
    "can_i": """(can | could | may) (i | we) [please | just] | let (me | us)
        | [i] (want | need | would like) to""",
    "that": "that | it | this",
    "a": "a | an | the | your",
    "staff": """[real | live | actual | human] (human [being] | agent | representative | rep | manager
        | supervisor | operator) | (real | live | actual) person | (someone | somebody) real
        | customer (service | support)""",
}
_RULES: dict[Repair | None, str] = {
    Repair.PERSON: """[i (want | need | would like | demand) | (get | give) me
            | <can_i> (have | get) | is there]
        ([<a>] <staff> | a person) | person | [<can_you>] escalate [<that>]""",
    Repair.START_OVER: """[<can_i> | <can_you>] ((start | begin) [all] (over [again] | again | afresh | fresh)
        [from (scratch | the beginning)] | start from (scratch | the beginning)
        | (restart | reset) [everything | it | the (chat | conversation)]
        | clear (everything | it all) | [start | make] [a] new (search | booking | conversation))""",
    Repair.NEVER_MIND: """never mind [<that>] | nevermind | nvm | forget [about] <that> | scratch that
        | (cancel | stop | abort) [that] | i [have] changed my mind""",
    Repair.REPEAT: """[<can_you>] (repeat [<that> | yourself | the question | what you [just] said] [again]
        | say [<that>] (again | one more time | once more)) | come again | pardon [me] | huh | one more time
        | what (was (that | the question) | did you [just] say) [again] | i missed that
        | i did not (catch | hear | get) (that | you) | where were we""",
    Repair.HELP: """[<can_you> | i (need | want | would like) [some] | <can_i> (get | have) [some]] help [me]
        | what (can | do | should) (you | i) (do | say | ask | type) [here | now]
        | what are (my | the) options
        | how does (this | it) work | i am (lost | confused | stuck)
        | i do not understand | options | menu""",
    Repair.GOODBYE: """bye [bye] | goodbye | good (bye | night)
        | see (you | ya) [later] | quit | exit | farewell
        | (that (is | was | will be | would be) (all | everything) [i (need | needed)] | nothing (else | more)
            | (i am | we are) [all] (done | finished | set) | all (done | set)) [for (now | today) | here]
        | that is it for (now | today) | have a (good | nice | great) (day | one | night | evening)""",
    Repair.THANKS: """[many] (thanks | thank you) [a lot | so much
            | very much | again] [for (your | the) help]
        | thx | ty | cheers | much appreciated | i appreciate (it | that | your help)""",
    Repair.GREET: """(hi | hello | hey | hiya | howdy | greetings | yo) [there | again]
        | [good] (morning | afternoon | evening) | good day | how are you | 👋""",
    None: """please | ok | okay | oh | um | well | so | and | actually | sorry | just | no | nope | great
        | perfect | alright | now | then | wait | i think | -""",
}
_GRAMMAR = Grammar(_RULES, _PARTS)
# These ask for a person whatever else the message says.
_REACHING = Phrases.of(
    {
        True: "talk to, talk with, speak to, speak with, chat to, chat with, connect me to, connect me with,"
        "transfer me to, put me through to, put me in touch with, escalate to, escalate this to"
    }
)
_QUALIFIERS = Phrases.of({True: "a, an, the, your, some, real, live, actual"})
_PEOPLE = Phrases.of({True: _STAFF})
_NOT_A_REQUEST = frozenset({"if", "unless", "will", "did", "my"})


def read_repair(text: str) -> Repair | None:
    """The repair that a message is about. "Hi, a suite please" is about a suite."""
    scan = Scan(text)
    if _asks_to_reach_a_person(scan):
        return Repair.PERSON
    if len(scan.words) > _LONGEST_REPAIR:
        return None
    parsed = [_GRAMMAR.parse(scan.words[clause.start : clause.stop]) for clause in scan.clauses()]
    said = {kind for kinds in parsed for kind in kinds or ()}
    if None in parsed:
        return Repair.PERSON if _demands_a_person(scan, parsed) else None
    if "no" in scan.words and not said & {Repair.GOODBYE, Repair.NEVER_MIND} and _is_declined(scan, said):
        return None
    return next((repair for repair in Repair if repair in said), None)


def _is_declined(scan: Scan, said: set[Repair | None]) -> bool:
    """A "no thanks" answers a question, and "no agent" asks for none; "no, start over" is a repair."""
    return said <= {Repair.THANKS, None} or is_negated(scan, scan.words.index("no") + 1)


def _demands_a_person(scan: Scan, parsed: list[tuple[Repair | None, ...] | None]) -> bool:
    """One clause of several is enough ("useless, get me a manager"), unless it only names somebody."""
    return any(
        Repair.PERSON in (kinds or ())
        and not is_negated(scan, clause.stop - 1)
        and not {"i", "me", "please"}.isdisjoint(scan.words[clause.start : clause.stop])
        for clause, kinds in zip(scan.clauses(), parsed, strict=True)
    )


def _asks_to_reach_a_person(scan: Scan) -> bool:
    for verb in scan.find(_REACHING):
        index = verb.stop
        while scan.at(_QUALIFIERS, index):
            index += 1
        before = scan.words[max(0, verb.start - 4) : verb.start]
        if scan.at(_PEOPLE, index) and not is_negated(scan, verb.start) and _NOT_A_REQUEST.isdisjoint(before):
            return True
    return False
