"""Which of the things that a message names it rules out, as in "not the tent" or "I'll keep the bell"."""

from collections.abc import Iterable

from frontdesk.flows.english.cues import negation_of
from frontdesk.flows.support.reader.vocabulary import CUES, DETERMINERS, Cue
from frontdesk.flows.text.grammar import Grammar
from frontdesk.flows.text.words import Scan, Span

VERB = {"verb": "cancel | return | exchange | change | refund"}
_RULES_OUT = Grammar(
    {
        True: """[i (will | am | want to | would like to)] (keep | keeping) | [do] not [<verb>] | except [for]
            | apart from | instead of | rather than | without | leave | forget [about]
            | (am | are) not (returning | exchanging)"""
    },
    VERB,
)
_TAKEN_OUT = ("out", "off", "stay", "stays")
_IN_ONE_LIST = (("and",), ("or",), ("from",), ("on",), ("in",))


def ruled_out(scan: Scan, names: Iterable[Span]) -> dict[int, Span]:
    """Those of the names that the message rules out, by their start, each with the words that do so."""
    scan = Scan(scan.text)
    leads = {it.stop: it.start for it in _RULES_OUT.find(scan) if not negation_of(scan, it.start)}
    praises = (cue for cue in CUES.find(scan) if cue.value is Cue.PRAISE)
    praises = (cue for cue in praises if scan.words[cue.stop - 1] not in ("right", "correct"))  # as quoted
    praise = {cue.start: cue.stop for cue in praises if "but" not in scan.words[cue.stop : cue.stop + 2]}
    found, last = dict[int, Span](), None
    for name in sorted(names, key=lambda name: name.start):
        start = phrase_start(scan, name.start)
        goes_on = last is not None and scan.words[last:start] in _IN_ONE_LIST
        is_taken_out = scan.word(name.stop) in _TAKEN_OUT and "order" not in scan.words[name.stop :][:4]
        if start in leads or goes_on or name.stop in praise or is_taken_out:
            found[name.start] = range(leads.get(start, start - goes_on), praise.get(name.stop, name.stop))
            last = name.stop
    return found


def phrase_start(scan: Scan, name: int) -> int:
    """That of "both my", "the" or "my order" before a name."""
    start = name - (scan.word(name - 1) == "order")
    while scan.word(start - 1) in DETERMINERS or scan.word(start - 1) == "both":
        start -= 1
    return start
