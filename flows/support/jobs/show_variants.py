"""Which variants of an item are in stock, how many, and at what prices."""

from collections.abc import Sequence
from typing import Annotated, Literal

from attrs import frozen

from frontdesk.flows import NEW_PARAGRAPH, Count, Say, Text
from frontdesk.flows.jobs import Answer, Choice
from frontdesk.flows.support.amending import named
from frontdesk.flows.support.shop import LINE, AboutOrder, OrderCase, OrderJob, thing_of
from frontdesk.flows.support.stock import Stock, by_price, price_of

MOST_SHOWN = 20


@frozen
class ShowVariants(AboutOrder):
    """Tell which variants of an item are in stock, with prices."""

    is_question = True
    line: Annotated[str, LINE]
    show: Literal["all", "count", "cheapest", "dearest"] = "all"
    options: Annotated[tuple[str, ...], "only those with all of these"] = ()


class ShowingVariants(OrderJob):
    name = "variants"
    section = "after_sale"
    step = "triage"
    command = ShowVariants

    def propose(self, command: ShowVariants, case: OrderCase) -> Answer:
        order, stock = case.account, Stock(case)
        if (line := order.line(command.line)) is None or not stock.of(line):
            return Answer(Say("amend_why_not_listed" if line else "amend_why_unknown_line"))
        if not (fitting := stock.having(command.options, line) if command.options else stock.of(line)):
            return Answer(Say("amend_no_such_variant"), things=[thing_of(line)])
        # The answer names its own scope, in the product list's words, so it is true whatever was asked.
        shared = [
            it
            for it in fitting[0].options
            if command.options and all(it in other.options for other in fitting)
        ]
        found = by_price(fitting, order.currency)
        values = {"item": named(line.name, shared), "count": Count(len(found), "variant")}
        if not found or command.show == "count":
            return Answer(
                Say("variants_count" if found else "variants_none", **values), things=[thing_of(line)]
            )
        if command.show != "all":
            price = found[0 if command.show == "cheapest" else -1].price
            found = [variant for variant in found if variant.price == price]
        own, listed = stock.own(line), []
        for variant in found[:MOST_SHOWN]:
            cost = price_of(variant, order.currency)
            priced = Text(variant.label) if cost is None else Say("priced", thing=variant.label, price=cost)
            listed.append(f"- {case.word(Say('variants_own', variant=priced) if variant == own else priced)}")
        says: list[Say | Text] = [
            Say(f"variants_{command.show}", **values),
            NEW_PARAGRAPH,
            Text("\n".join(listed)),
            NEW_PARAGRAPH,
        ]
        says += [Say("variants_more", count=len(found) - MOST_SHOWN)] * (len(found) > MOST_SHOWN)
        if command.show == "cheapest" and price_of(found[0], order.currency):
            says.append(Say("variants_yours", price=line.unit_price))
            says += [Say("variants_no_cheaper")] * (found[0].price >= line.unit_price.amount)
        return Answer([*says, NEW_PARAGRAPH], things=[thing_of(line)])

    def menu(self, case: OrderCase) -> Sequence[Choice]:
        return []

    def intent(self, command: ShowVariants) -> str:
        return "question"
