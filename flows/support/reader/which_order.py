"""Which of a customer's orders some words are about."""

from collections.abc import Collection, Iterable, Iterator

from frontdesk.domain.orders import Order
from frontdesk.flows.customer.state import LATEST, Customer
from frontdesk.flows.engine.language import ENGLISH
from frontdesk.flows.english.cues import negation_of
from frontdesk.flows.jobs.judging import Judge
from frontdesk.flows.support.addresses.parsing import has_road
from frontdesk.flows.support.reader.clauses import Clause, Kind
from frontdesk.flows.support.reader.ruling_out import ruled_out
from frontdesk.flows.support.reader.situation import picker_of
from frontdesk.flows.support.reader.variants import LEADS
from frontdesk.flows.support.reader.vocabulary import (
    DETERMINERS,
    FIGURES,
    ORDERS,
    PARTS_AND_QUALITIES,
    PLAIN,
    RANKS,
    SYNONYMS,
)
from frontdesk.flows.text.picker import Keys, Run
from frontdesk.flows.text.words import Match, Scan, words_of

_JOBS: dict[Kind | None, tuple[str, ...]] = {
    "return": ("return", "cancel"),
    "cancel": ("cancel", "return"),
    "swap": ("exchange", "change_items"),
    "address": ("change_address",),
}


def named_in(scan: Scan, customer: Customer) -> Iterator[Run]:
    """Each id and each item that the words name, with the orders that it fits."""
    picker = ENGLISH.picker(customer.accounts, ordinary=PLAIN)
    yield from (Run(named.value, named.start, named.stop) for named in picker.ids.take(scan))
    for run in picker.runs(scan.words, scan.consumed):
        words = scan.words[run.start : run.stop]
        if nouns := [keys for word in words if (keys := run.keys & picker.nouns.get(word, set()))]:
            scan.consume(run)
            yield run._replace(keys=nouns[-1])
        elif _is_thing(scan, run.start) and _ends_a_name(scan, run.stop):
            scan.consume(run)
            yield run  # as in "the jigsaw", for a jigsaw puzzle
    for index, word in enumerate(scan.words):
        is_thing = _is_thing(scan, index) and word not in PLAIN | PARTS_AND_QUALITIES
        if is_thing and index not in scan.consumed and (keys := picker.guess(word, SYNONYMS)):
            yield Run(keys, index, index + 1)


def _is_thing(scan: Scan, index: int) -> bool:
    """It is not a place, as in "no room on the patio"."""
    return scan.word(index - 1) in DETERMINERS and scan.word(index - 2) not in ("on", "in", "at")


def _ends_a_name(scan: Scan, index: int) -> bool:
    return not scan.word(index).isalpha() or scan.word(index) in PLAIN


def worth_loading(text: str, customer: Customer) -> list[Collection[str]]:
    """Words such as "my pending order" may fit any of the latest."""
    scan = Scan(text)
    latest = [account.key for account in customer.accounts[:LATEST]]
    is_described = customer.is_choosing or ORDERS.find(scan) or "address" in scan.words
    runs = (*named_in(scan, customer), *ENGLISH.picker(customer.accounts, ordinary=PLAIN).runs(scan.words))
    return [*(run.keys for run in runs), *([key] for key in latest if is_described)]


def orders_of(clause: Clause, message: str, judge: Judge, *, is_every: bool = False) -> list[Keys]:
    """For each thing of a request, the orders that it may be about. One order each leaves no doubt.

    It is the order that is named, else the one that is described, else the one last spoken of.
    """
    customer, scan = judge.state.customer, Scan(clause.text)
    everything = frozenset(account.key for account in customer.accounts)
    pointed_ids, pointed_goods, _ = _pointers(clause.pointer, customer)
    described = [*dict.fromkeys(match.value for match in _descriptions(f"{clause.pointer} {clause.text}"))]
    ids, goods, barred = _pointers(clause.text, customer, is_described=is_every or bool(described))
    is_every = is_every or "every" in described or len(ids) > 1 or Scan(clause.pointer).word(0) == "both"
    if "other" in described and clause.kind == "address" and (pointed_goods or goods):
        barred, goods, pointed_goods = (
            barred.union(*goods, *pointed_goods),
            [],
            [],
        )  # those have the right one
    goods = [keys & ids or ids or keys for keys in goods]
    orders = {key: looked.account for key, looked in judge.scene.facts.accounts.items()}
    able = [{key for key in orders if _allows(judge, key, job)} for job in _JOBS.get(clause.kind, ())]
    if clause.kind == "swap" or (is_every and goods) or {"return", "cancel"} <= {*scan.words}:
        able = [set().union(*able)]  # either job will do
    hints: list[Collection[str]] = [
        ids,
        everything - barred,
        pointed_ids,
        *({key for key, order in orders.items() if _stage(order) == stage} for stage in described),
        _pointers(message, customer)[0] - barred,
        everything - {customer.current} if "other" in described else (),
        *([] if is_every else (*pointed_goods, *goods)),
        *able,
    ]
    is_placed = goods or ids or pointed_ids or pointed_goods or described or customer.current is None
    found = [
        _narrowed(keys, hints)
        for keys in goods or [everything if is_placed else frozenset([customer.current or ""])]
    ]
    if is_every and clause.kind:
        return [frozenset([key]) for keys in found for key in _in_order(keys & orders.keys(), customer)]
    last = [
        _by_description(scan, found, orders) if clause.kind != "question" else (),
        _in_order(found[0], customer)[:1] if "latest" in described else (),
        [customer.current or ""],
        *([] if goods else (run.keys for run in named_in(Scan(message), customer))),
    ]
    if any(match.value == "variants" for match in FIGURES.find(scan)) and clause.kind == "question":
        last.append([min(found[0])])  # any order that holds the product will do
    return [_narrowed(keys, last) for keys in found]


def sent_to(text: str, judge: Judge) -> str | None:
    """An order that goes to the town which is named, if the customer has only one address there."""
    words, found = " ".join(("", *Scan(text).words, "")), {}
    for key in judge.state.customer.proven if not has_road(text) else ():
        if (looked := judge.scene.facts.accounts.get(key)) and (address := looked.account.ship_to):
            town = words_of(address.city)
            initials = ["".join(word[0] for word in it) for it in (town, (*town, "city")) if len(town) > 1]
            if any(f" {name} " in words for name in (" ".join(town), *initials)):
                found[address] = key
    return min(found.values()) if len(found) == 1 else None


def _pointers(text: str, customer: Customer, *, is_described: bool = False) -> tuple[Keys, list[Keys], Keys]:
    """The orders that it names by id, those that hold each item, and those that it rules out."""
    runs = list(named_in(scan := Scan(text), customer))
    out, by_id = ruled_out(scan, runs), [run for run in runs if customer.own(scan.quote(run))]
    barred = frozenset(key for run in by_id if run.start in out for key in run.keys)
    goods = [run for run in runs if run not in by_id]
    # "Everything but the tent" is about the order that holds it.
    wanted = [run for run in goods if run.start not in out] or ([] if by_id or is_described else goods)
    return frozenset(key for run in by_id for key in run.keys) - barred, [run.keys for run in wanted], barred


def _descriptions(text: str) -> list[Match[str]]:
    scan = Scan(text)
    return [match for match in ORDERS.find(scan) if not negation_of(scan, match.start)]


def _narrowed(keys: Keys, hints: Iterable[Collection[str]]) -> Keys:
    for hint in hints:
        keys = keys.intersection(hint) or keys
    return keys


def _allows(judge: Judge, key: str, name: str) -> bool:
    return name in judge.jobs and bool(judge.jobs[name].menu(judge.case(judge.jobs[name], key)))


def _stage(order: Order) -> str | None:
    return "delivered" if any(map(order.delivery_of, order.lines)) else order.stage


def _in_order(keys: Collection[str], customer: Customer) -> list[str]:
    return [account.key for account in customer.accounts if account.key in keys]


def _by_description(scan: Scan, found: list[Keys], orders: dict[str, Order]) -> Collection[str]:
    """Of lines alike on several orders: the dearer or the cheaper, or else the one that is described."""
    named = next((at for at, word in enumerate(scan.words) if word in DETERMINERS), 0)
    wish = next((at for at, word in enumerate(scan.words) if at > named and word in LEADS), len(scan.words))
    scores: dict[str, int] = {}
    ranks = [match.value for match in RANKS.find(scan) if match.start < wish]
    for key in found[0] & orders.keys():
        picker = picker_of(orders[key].lines)
        lines = [orders[key].line(it) for word in scan.words[:wish] for it in picker.nouns.get(word, ())]
        for line in filter(None, lines):
            options = sum(bool(picker_of([line]).option_at(scan.words, at)[0]) for at in range(wish))
            score = ranks[0] * line.unit_price.minor if ranks else options
            scores[key] = max(score, scores.get(key, score))
    return [key for key, score in scores.items() if score == max(scores.values())]
