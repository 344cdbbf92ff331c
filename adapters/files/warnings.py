"""Warnings about data files that are valid, but probably not what was meant."""

from collections import Counter
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime

from frontdesk.adapters.files.calendars import PublicHolidays
from frontdesk.adapters.files.problems import nearest, shown
from frontdesk.domain.errors import RuleError
from frontdesk.domain.hotels import Hotel
from frontdesk.domain.ledger import Ledger
from frontdesk.domain.orders import Order
from frontdesk.domain.payouts import method_words
from frontdesk.domain.policy import Policy
from frontdesk.domain.products import Catalogue, Variant
from frontdesk.domain.returns import PolicyEngine
from frontdesk.domain.rule_checks import never_applies
from frontdesk.domain.tariff import Tariff

FileWarning = tuple[str, str]  # the place, and the message
_SAME_WORD = 0.85
_MOST_COMPARED = 500  # amenities; each rare one is compared with each common one


def tariff_warnings(tariff: Tariff) -> Iterator[FileWarning]:
    calendar = tariff.holidays.dates if tariff.holidays else None
    if isinstance(calendar, PublicHolidays) and (names := calendar.left_out(datetime.now(UTC).year)):
        message = f"The tariff names no subdivision of {calendar.country}, so its holidays lack"
        yield "holidays.subdivision", f"{message} {', '.join(names)}. Name the hotels' subdivision."


def catalog_warnings(hotels: Sequence[Hotel], tariff: Tariff) -> Iterator[FileWarning]:
    offered = {room for hotel in hotels for room in hotel.rooms}
    for room in tariff.rooms:
        if room not in offered:
            yield "", f"No hotel has the tariff's room type {room!r}."
    counts = dict(Counter(name for hotel in hotels for name in hotel.amenities).most_common(_MOST_COMPARED))
    commoner: list[str] = []
    for amenity in counts:
        if near := nearest(amenity, commoner, _SAME_WORD):
            yield "", f"The amenities {amenity!r} and {near!r} may be one, spelt two ways."
        commoner.append(amenity)
    for hotel in hotels:
        if not hotel.base_rate:
            yield hotel.name, "Its base rate is 0."
        for room in hotel.rooms if hotel.room_count is not None else ():
            if hotel.stock(room) is None:
                yield hotel.name, f"Its room_count leaves out {room!r}, which can be booked without limit."


def policy_warnings(policy: Policy) -> Iterator[FileWarning]:
    if not policy.confirm_above:
        yield "confirm_above", "No currency has a limit, so every refund will wait for a yes."
    if policy.send_within_days is not None and policy.refund_on == "approval":
        yield "send_within_days", 'It has no effect unless refund_on is "receipt".'
    for category in policy.restocking_percent:
        if category not in policy.window_days and (near := nearest(category, policy.window_days, _SAME_WORD)):
            yield f"restocking_percent.{category}", f"window_days spells it {near!r}."
    for number, rule in enumerate(policy.rules, 1):
        if why := never_applies(policy, rule):
            yield f"rule[{number}]", f"The rule {rule.name!r} can never apply: {why}."


class OrderWarnings:
    """Sees each order once. What holds for many orders alike is said once, at the end."""

    def __init__(self, engine: PolicyEngine | None, variants: Sequence[Variant] = ()) -> None:
        self._engine = engine
        self._catalogue = Catalogue(variants) if variants else None
        self._lacks_currency = any(variant.currency is None for variant in variants)
        self._currencies: set[str] = set()
        self._unlisted = Counter[str]()  # lines, by their names
        self._windowless = Counter[tuple[str, str]]()  # by the policy's name and the category
        self._unlimited = Counter[tuple[str, str]]()  # by the policy's name and the currency
        self._feeless = Counter[tuple[str, str]]()  # by the rule's name and the currency
        self._methods: set[str] = set()  # of every charge
        self.orders = self._delivered = self._lines = 0

    def of(self, order: Order) -> Iterator[FileWarning]:
        self.orders += 1
        self._lines += len(order.lines)
        self._currencies.add(order.currency)
        if catalogue := self._catalogue:
            self._unlisted.update(line.name for line in order.lines if not catalogue.bought(line))
        self._delivered += any(map(order.delivery_of, order.lines))
        self._methods.update(payment.method for payment in order.payments if payment.kind == "charge")
        for message in (
            *_payment_warnings(order),
            *_verification_warnings(order),
            *self._policy_warnings(order),
        ):
            yield order.id, message

    def of_all(self) -> Iterator[FileWarning]:
        if self.orders and not self._delivered:
            yield "", "No order has a delivery date, so every return will be denied."
        if self._catalogue and self._engine and not any(map(_allows_swaps, self._engine.policies)):
            yield "", "There is a product list, but the policy's `jobs` has no exchange or change_items."
        for name, _ in self._unlisted.most_common(1):
            message = f"{self._unlisted.total():,} of {self._lines:,} lines match no variant in the list"
            yield "", f"{message} of products, such as {shown(name)}. Only a listed product can be exchanged."
        if self._lacks_currency and len(self._currencies) > 1:
            message = f"The orders are in {', '.join(sorted(self._currencies))}, and the product list names"
            yield "", f"{message} no currency. Add that column, or some customers will be shown no prices."
        windows = (
            {policy.name: policy.window_days for policy in self._engine.policies} if self._engine else {}
        )
        for (policy, category), lines in self._windowless.items():
            near = nearest(category, windows[policy], 0.75)
            message = (
                f"The category {category!r} has no window in the policy {policy!r}, so the default applies"
            )
            yield "", f"{message} (lines: {lines:,})." + (f" Did you mean {near!r}?" if near else "")
        for (policy, currency), orders in self._unlimited.items():
            message = f"{currency} is not in confirm_above of the policy {policy!r}"
            yield "", f"{message}, so every refund in it will wait for a yes (orders: {orders:,})."
        for (rule, currency), orders in self._feeless.items():
            yield (
                "",
                f"The rule {rule!r} has no fee in {currency}, so it sets none there (orders: {orders:,}).",
            )
        for version in self._engine.policies if self._engine and self._methods else ():
            for method in version.refund_to:
                if not any(method_words(method) <= method_words(charged) for charged in self._methods):
                    message = f"No charge's method has the words {method!r}"
                    yield "", f"{message}, which are in refund_to of the policy {version.name!r}."

    def _policy_warnings(self, order: Order) -> Iterator[str]:
        if self._engine is None:
            return
        try:
            policy = self._engine.policy_for(order)
        except RuleError as error:
            yield error.message
            return
        in_rules = {category for rule in policy.rules for category in rule.when.category or ()}
        for rule in policy.rules:
            if rule.fee and order.currency not in rule.fee:
                self._feeless[rule.name, order.currency] += 1
        for line in order.lines:
            if line.category and line.category not in policy.window_days and line.category not in in_rules:
                self._windowless[policy.name, line.category] += 1
        if policy.confirm_above and order.currency not in policy.confirm_above:
            self._unlimited[policy.name, order.currency] += 1


def _allows_swaps(policy: Policy) -> bool:
    jobs = {*policy.jobs, *(job for rule in policy.rules for job in rule.jobs or ())}
    return not jobs.isdisjoint(("exchange", "change_items"))


def _payment_warnings(order: Order) -> Iterator[str]:
    ledger = Ledger.of(order)
    if ledger.overcharged or ledger.captured < ledger.total:
        twice = f" Duplicates: {', '.join(ledger.duplicates)}." if ledger.duplicates else ""
        yield f"Its charges come to {ledger.captured}, but its total is {ledger.total}.{twice}"
    if ledger.refunded > ledger.captured:
        yield f"{ledger.refunded} was refunded, of {ledger.captured} charged."
    charges = {payment.id for payment in order.payments if payment.kind == "charge"}
    for payment in order.payments:
        if payment.reverses is not None and payment.reverses not in charges:
            yield f"{payment.id} reverses {payment.reverses}, which is no charge of this order."


def _verification_warnings(order: Order) -> Iterator[str]:
    code = order.postal_code or ""
    if not order.email and not code:
        yield "It has neither an email nor a postal code, so no customer can verify it."
    if order.email and "@" not in order.email:
        yield "Its email has no @."
    if order.currency == "USD" and code.isdecimal() and len(code) in (3, 4):
        yield "Its postal code is too short for a ZIP code: a spreadsheet may have dropped a leading zero."
