"""Where an order is: its parcels, or else how far it has got."""

from collections.abc import Iterator, Sequence

from attrs import frozen

from frontdesk.domain.orders import Shipment
from frontdesk.flows import Part, Say, Text
from frontdesk.flows.jobs import Answer, Choice
from frontdesk.flows.support import amending, replies
from frontdesk.flows.support.shop import AboutOrder, OrderCase, OrderJob


@frozen
class TrackOrder(AboutOrder):
    """Where the order is, or when it will come."""

    is_question = True
    examples = (
        "Where is my order?",
        "Has my package shipped yet?",
        "When will it get here?",
        "Can I have the tracking number?",
        "What's the delivery date for my purchase?",
        "I ordered last week and I'm still waiting",
        "Which carrier has my parcel?",
        "Any update on the shipment?",
        "Is it on its way?",
        "How much longer until my stuff arrives?",
        "I'd like to follow my delivery",
        "Will it be here by Friday?",
        "Has the order left your warehouse?",
        "My delivery is running late",
    )


class Tracking(OrderJob):
    name = "status"
    section = "customers"
    step = "triage"
    command = TrackOrder

    def propose(self, command: TrackOrder, case: OrderCase) -> Answer:
        order = case.account
        is_awaited = order.stage != "cancelled" and not all(map(order.delivery_of, order.lines))
        expected = [shipment.expected for shipment in order.shipments if shipment.expected]
        is_late = bool(expected) and max(expected) < self.today(case)
        is_unknown = not any(map(_is_known, order.shipments)) and order.stage not in ("open", "packing")
        about = "not_delivered" if is_awaited and (is_late or is_unknown) else None
        says = list(self._answer(case, is_awaited=is_awaited))
        if order.stage != "cancelled" and not is_awaited:  # whoever asks where it is may not have it
            return Answer([*says, Say("track_not_there")], offer_person="missing")
        more = amending.still_possible(self.shop, case) if about else []
        return Answer([*says, *more], offer_person=about)

    def menu(self, case: OrderCase) -> Sequence[Choice]:
        order = case.account
        return [] if all(map(order.delivery_of, order.lines)) else [(Say("menu_track"), TrackOrder())]

    def _answer(self, case: OrderCase, *, is_awaited: bool) -> Iterator[Say | Part]:
        order = case.account
        parcels = [shipment for shipment in order.shipments if _is_known(shipment)]
        if order.stage == "cancelled" or (is_awaited and order.stage and not parcels):
            yield Say(f"track_{order.stage}")
        elif not (parcels and is_awaited):
            yield from replies.order_summary(order, case.facts.returns, case.word)
        for number, parcel in enumerate(parcels, 1):
            facts = [Say("track_parcel", number=number)] if len(parcels) > 1 else []
            facts.append(
                Say("track_carrier", carrier=parcel.carrier) if parcel.carrier else Say("track_sent")
            )
            if parcel.tracking and parcel.tracking not in (parcel.url or ""):  # else the link shows it
                facts.append(Say("track_number", number=parcel.tracking))
            if parcel.expected and is_awaited:
                is_late = parcel.expected < self.today(case)
                facts.append(Say("track_was_expected" if is_late else "track_expected", day=parcel.expected))
            if parcel.url:
                facts.append(Say("track_link", url=parcel.url))
            yield Text(" ".join(map(case.word, facts)) + "\n")


def _is_known(parcel: Shipment) -> bool:
    return parcel != Shipment()
