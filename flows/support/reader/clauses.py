"""Cutting a message into its requests, before it is known which order each is about."""

import re
from collections.abc import Callable, Iterator
from itertools import pairwise
from typing import Literal

from attrs import define, field

from frontdesk.domain.policy import REASONS
from frontdesk.flows.engine.language import ENGLISH
from frontdesk.flows.english.cues import is_question, negation_of
from frontdesk.flows.support.addresses.parsing import IN_A_SENTENCE, has_road
from frontdesk.flows.support.reader.vocabulary import (
    CHANGES,
    CUES,
    FIGURES,
    REQUESTS,
    WAYS_TO_PAY,
    Change,
    Cue,
)
from frontdesk.flows.text.words import CLAUSE_MARKS, Scan, word_set

Kind = Literal["return", "cancel", "swap", "address", "question"]

_JOINERS = CLAUSE_MARKS - {"(", ")", ":"} | {"and", "also", "then", "plus", "&", "or"}
_LAST_JOINER = re.compile(r"(?i)[,\s]+(?:and|then|plus)\s*$")
_ENDS = word_set(". ! ? ...") | {"\n"}
_ABBREVIATIONS = word_set("st rd ave dr apt no ste blvd ln")
_OPENERS = word_set("and but or though only so then as i said like , : - ok okay well")
_CONDITIONS = word_set("if unless otherwise failing")
_ASKING = word_set("what which where how")
_OBJECTS = word_set("the order orders something everything item")
_SENDING, _PLACES = word_set("send ship deliver"), word_set("home house office")
_STAND_IN = re.compile(r"\b(\d+) Xx Street\b")
_MOST_CLAUSES = 12
_KINDS: dict[object, Kind] = {Cue.RETURN: "return", Change.ADDRESS: "address"}
_KINDS |= dict.fromkeys((Change.CANCEL, Change.CANCEL_ORDER), "cancel")
_KINDS |= dict.fromkeys((Change.EXCHANGE, Change.EDIT, Change.CHANGE), "swap")


@define
class Streets:
    """Stand-ins for the addresses that a message gives, so that "5 Bell Lane" names no bell."""

    typed: list[str] = field(factory=list)

    def hidden(self, text: str) -> str:
        return IN_A_SENTENCE.sub(self._stand_in, text)

    def restored(self, text: str) -> str:
        return _STAND_IN.sub(lambda it: "".join(self.typed[int(it[1]) - 1 : int(it[1])]), text)

    def _stand_in(self, found: re.Match[str]) -> str:
        self.typed.append(", ".join(found[0].splitlines()))
        return f"{len(self.typed)} Xx Street"


@define
class Clause:
    """A request, with the sentences that say more of it. `pointer` only says which order it is about."""

    text: str
    kind: Kind | None = None
    pointer: str = ""

    @property
    def address(self) -> str | None:
        """The words from a typed address on."""
        return self.text[found.start() :] if (found := _STAND_IN.search(self.text)) else None


@define
class Cut:
    clauses: list[Clause] = field(factory=list)
    payment: str = ""  # what it says of a way to pay
    refused: set[Kind] = field(factory=set)  # as in "I never asked to cancel"
    is_whole: bool = True  # nothing was set aside
    has_fallback: bool = False  # a conditional request was set aside


def cut(text: str, names_goods: Callable[[str], bool], *, has_plan: bool) -> Cut:
    """A sentence with no request of its own goes with the request before it, or else with the first."""
    pieces, found = [(piece, _kind(piece)) for piece in _pieces(text)], Cut()
    is_payment = {piece: _is_about_payment(piece) and not names_goods(piece) for piece, _ in pieces}
    firm = [piece for piece, kind in pieces if kind and not (is_payment[piece] or _is_conditional(piece))]
    waiting: list[str] = []
    for piece, kind in pieces:
        scan, last = Scan(piece), found.clauses[-1] if found.clauses else None
        if is_payment[piece] and (firm or has_plan):
            found.payment, found.is_whole = f"{found.payment} {piece}", False
        elif firm and _is_conditional(piece):
            found.is_whole, found.has_fallback = False, found.has_fallback or bool(kind)
        elif firm and not kind and (refused := _kind(piece, is_negated=True)) and not names_goods(piece):
            found.is_whole = False
            found.refused |= set() if {"whole", "entire"} & {*scan.words} else {refused}
        elif firm and not kind and is_question(scan) and not names_goods(piece):
            found.is_whole = False
        elif kind and not (last and _goes_on(piece, kind, last, names_goods)):
            # Of what came before, it takes what tells of the goods, and their name if it has none itself.
            told = [it for it in waiting if _tells_more(it)]
            told += [] if names_goods(" ".join((*told, piece))) else [*filter(names_goods, waiting)][-1:]
            rest = "".join(it for it in waiting if it not in told)
            before = "".join(it for it in waiting if it in told).replace("?", ".")
            found.clauses.append(Clause(before + piece, kind, rest))
            found.is_whole, waiting = found.is_whole and ENGLISH.consent.is_courtesy(rest or "thanks"), []
        elif last:
            last.text += piece
        else:
            waiting.append(piece)
    for clause in found.clauses[:-1]:
        clause.text = _LAST_JOINER.sub("", clause.text)
    found.clauses = found.clauses or [Clause("".join(waiting))] * bool(waiting)
    return found


def _goes_on(piece: str, kind: Kind, last: Clause, names_goods: Callable[[str], bool]) -> bool:
    """Neither "refund me" nor "exchange it" stands alone: they go on about what was named before."""
    if kind in ("question", "address") or last.kind == "address":
        return kind == last.kind == "address" and not (last.address and Clause(piece).address)
    if not (names_goods(piece) or _OBJECTS.intersection(Scan(piece).words)):
        return True
    return kind == last.kind and not (names_goods(last.text) or _OBJECTS.intersection(Scan(last.text).words))


def _tells_more(piece: str) -> bool:
    cues = (*REASONS, Cue.COMPLAINT, Cue.OWN_FAULT, Cue.KEEP, Cue.PRAISE, Cue.CHANGED_MIND)
    return has_road(piece) or any(cue.value in cues for cue in CUES.find(Scan(piece)))


def _pieces(text: str) -> list[str]:
    """Its sentences, each cut at the last joiner before every verb of a request but the first."""
    scan = Scan(text)
    ends = {
        index
        for index, word in enumerate(scan.words)
        if word in _ENDS and scan.word(index + 1) not in _ENDS
        if not (word == "." and scan.word(index - 1) in _ABBREVIATIONS and scan.word(index - 2).isalnum())
    }
    verbs = sorted(
        {start for start, _ in _verbs(scan)}
        | {at for at, word in enumerate(scan.words) if word in _CONDITIONS}
    )
    for before, verb in pairwise(verbs):
        joiners = [index for index in range(before + 1, verb) if scan.words[index] in _JOINERS]
        is_either = joiners and scan.words[joiners[-1]] == "or" and verb - before == 2  # "cancel or return"
        if joiners and ends.isdisjoint(joiners) and not is_either and scan.words[before] not in _CONDITIONS:
            ends.add(joiners[-1] - (scan.words[joiners[-1]] == "or"))
    cuts = [0, *(scan.tokens[index].end for index in sorted(ends)[:_MOST_CLAUSES]), len(text)]
    return [text[start:stop] for start, stop in pairwise(cuts) if start < stop]


def _verbs(scan: Scan) -> Iterator[tuple[int, Kind]]:
    yield from ((it.start, "question") for it in (*REQUESTS.find(scan), *FIGURES.find(scan)))
    yield from ((at, "question") for at, word in enumerate(scan.words) if word == "where")
    if scan.words.count("xx") > 1:  # each typed address is a request of its own
        yield from ((at, "address") for at, word in enumerate(scan.words) if word == "xx")
    for match in (*CUES.find(scan), *CHANGES.find(scan)):
        if match.value in _KINDS or isinstance(match.value, Change):
            yield match.start, _KINDS.get(match.value, "question")


def _kind(piece: str, *, is_negated: bool = False) -> Kind | None:
    scan = Scan(piece)
    verbs = [(start, kind) for start, kind in _verbs(scan) if bool(negation_of(scan, start)) == is_negated]
    kinds = [] if is_negated and "forget" in scan.words else [kind for _, kind in sorted(verbs)]
    if is_negated and any(cue.value is Cue.RETRACT for cue in CUES.find(scan)):
        return "return"
    sending = [at for at, word in enumerate(scan.words) if word in _SENDING]
    is_sent = (
        bool(sending) and "return" not in kinds and (has_road(piece) or not _PLACES.isdisjoint(scan.words))
    )
    is_sent |= bool(_STAND_IN.search(piece)) and scan.word(0) == "the" and not verbs  # "and the lamp to ..."
    if is_sent or "address" in scan.words:
        is_fine = any(cue.value is Cue.PRAISE for cue in CUES.find(scan)) and not (verbs or sending)
        is_refused = "forget" in scan.words or scan.words[:2] == ("no", "to") or is_fine
        verbs_at = (*sending, *(at for at, word in enumerate(scan.words) if word == "change"))
        if (is_refused or any(negation_of(scan, at) for at in verbs_at)) != is_negated:
            return None
        before = scan.words[: scan.words.index("address")] if "address" in scan.words else ()
        return "address" if _ASKING.isdisjoint(before) else "question"
    return "swap" if "swap" in kinds else "question" if "question" in kinds else next(iter(kinds), None)


def _is_about_payment(piece: str) -> bool:
    scan = Scan(piece)
    is_complaint = any(cue.value is Cue.BILLING for cue in CUES.find(scan))
    asks_for_more = "return" in scan.words or "everything" in scan.words or CHANGES.find(scan)
    return bool(WAYS_TO_PAY.find(scan)) and not (is_complaint or asks_for_more)


def _is_conditional(piece: str) -> bool:
    words = [word for word in Scan(piece).words if word not in _OPENERS]
    is_second_choice = Scan(piece).words[:1] == ("or",) and not _CONDITIONS.isdisjoint(words)
    return is_second_choice or (bool(words) and words[0] in _CONDITIONS)
