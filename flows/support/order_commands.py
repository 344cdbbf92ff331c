"""The commands that change an order. A model is sent these docstrings, so they are terse."""

from typing import Annotated

from attrs import frozen

from frontdesk.flows.engine.commands import Command, OneOf, Secret


@frozen
class CancelOrder(Command):
    """Cancel the order, or some lines, before it ships."""

    examples = (
        "Please cancel my order",
        "I ordered by mistake, can you call it off?",
        "I don't want this order any more, don't send it",
        "cancel order asap",
        "Is it too late to cancel?",
        "Take the lamp off my order, I only want the shoes",
        "found it cheaper somewhere else so I'd like to cancel the purchase",
        "How do I cancel something I bought this morning?",
        "I accidentally placed the same order twice, please void one",
        "It's taking too long, just cancel it and give me my money back",
        "pls cancle my order",
        "My son bought this without asking. Can it be cancelled before it goes out?",
        "I need to cancel one of the items",
        "order cancellation",
    )
    lines: Annotated[tuple[str, ...], OneOf("lines"), "omit for all"] = ()
    among: Annotated[tuple[str, ...], OneOf("lines"), "if unclear which line"] = ()
    only_asks: Annotated[bool, "asks what it would come to"] = False


@frozen
class Swap:
    """As much of one swap as has been said."""

    line: Annotated[str | None, OneOf("lines")] = None
    sku: str | None = None
    quantity: Annotated[int | None, "omit for all"] = None
    options: Annotated[tuple[str, ...], "wanted size, colour..."] = ()
    reason: Annotated[str | None, OneOf("reasons")] = None


@frozen
class ExchangeItems(Command):
    """Swap delivered goods for another variant, or replace them."""

    examples = (
        "Can I swap the jacket for a medium?",
        "I'd like to exchange these for a bigger size",
        "The mug arrived cracked, could you send a replacement?",
        "they came today and don't fit, I need the next size up",
        "Do you do exchanges?",
        "I received the blue one but would rather have it in black",
        "how do i exchange an item",
        "I don't want a refund, just send me one that works",
        "You sent the wrong colour, please send the right one",
        "Can I trade this in for the waterproof version?",
        "size exchange please",
        "It stopped working after a week and I want it replaced",
        "Could I send these back and get a 10 in their place?",
    )
    items: tuple[Swap, ...] = ()
    only_asks: Annotated[bool, "asks what it would come to"] = False


@frozen
class ChangeItems(Command):
    """Change an item to another variant before the order ships."""

    examples = (
        "I picked the wrong size, can you change it before it ships?",
        "Please change the shoes to a 10",
        "Can I edit my order?",
        "I just ordered the blue one but meant to get red",
        "need to modify the order i placed an hour ago",
        "Could you make that a large before you send it?",
        "Is it too late to switch the colour?",
        "I'd like to upgrade to the brighter lamp on my pending order",
        "clicked on the wrong model at checkout, can you fix it",
        "change size on my order",
        "It hasn't been dispatched yet, so can I have the mesh version instead?",
        "I want to amend an item in my order",
    )
    items: tuple[Swap, ...] = ()
    only_asks: Annotated[bool, "asks what it would come to"] = False


@frozen
class CancelExchange(Command):
    """Withdraw an exchange or item change made earlier."""

    examples = (
        "Cancel my exchange",
        "I'll keep the one I have, so call off the swap",
        "Please withdraw the exchange I asked for yesterday",
        "I don't need the replacement after all",
        "undo the size change",
        "It fits after all, no need to exchange it",
        "Can I take back my exchange request?",
        "I don't want to pay the difference, drop the swap",
        "forget the exchange",
        "Please don't send the other size, I've decided against it",
        "How do I cancel an exchange?",
        "I asked for a swap earlier and want to reverse that",
    )
    id: Annotated[str | None, OneOf("swaps")] = None


@frozen
class CheckExchange(Command):
    """How an exchange or item change made earlier stands."""

    examples = (
        "Where is my exchange?",
        "Any news on the replacement?",
        "I sent the jacket back last week, has the new size gone out?",
        "exchange status",
        "Did you get the shoes I returned for a swap?",
        "Was my exchange approved?",
        "Still waiting on my replacement",
        "How much do I owe for the swap?",
        "Did the size change go through?",
        "just checking on the exchange I requested",
        "By when do I have to send the old one back?",
        "Has my payment for the difference been recorded?",
    )


@frozen
class ChangeAddress(Command):
    """Change where the order is sent. Omit what was not said."""

    examples = (
        "I need to change my delivery address",
        "I put the wrong address on my order",
        "We've moved, can you send it to the new place?",
        "Can you ship it to my office instead?",
        "forgot to add my apartment number",
        "The postcode on my order is wrong",
        "update shipping address",
        "It's going to my old house!",
        "Could you redirect the parcel to my mum's?",
        "There's a typo in the street name",
        "How do I edit where my order gets delivered?",
        "I won't be home that week, please deliver it somewhere else",
        "wrong adress, pls fix",
    )
    line1: Annotated[str | None, Secret] = None
    line2: Annotated[str | None, Secret] = None
    city: str | None = None
    region: str | None = None
    postal_code: Annotated[str | None, Secret] = None
    country: Annotated[str | None, "ISO code"] = None
