"""Where an order is: its parcels, or else how far it has got."""

from collections.abc import Iterator, Sequence

from attrs import frozen

from frontdesk.domain.orders import Shipment
from frontdesk.flows import NEW_PARAGRAPH, Part, Say, Text
from frontdesk.flows.jobs import Answer, Choice
from frontdesk.flows.support import amending, replies
from frontdesk.flows.support.shop import AboutOrder, OrderCase, OrderJob


@frozen
class TrackOrder(AboutOrder):
    """The order's stage and tracking."""

    is_question = True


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
            return Answer([*says, Say("track_not_there")])
        more = amending.still_possible(self.shop, case) if about else []
        return Answer([*says, *more], offer_person=about)

    def menu(self, case: OrderCase) -> Sequence[Choice]:
        order = case.account
        return [] if all(map(order.delivery_of, order.lines)) else [(Say("menu_track"), TrackOrder())]

    def _answer(self, case: OrderCase, *, is_awaited: bool) -> Iterator[Say | Part]:
        order = case.account
        parcels = [shipment for shipment in order.shipments if _is_known(shipment)]
        yield replies.delivery(order)
        if is_awaited and order.stage and not parcels:
            yield Say(f"track_{order.stage}")
        for number, parcel in enumerate(parcels, 1):
            facts = [Say("track_parcel", number=number)] if len(parcels) > 1 else []
            if parcel.carrier or is_awaited:
                facts.append(Say("track_carrier" if parcel.carrier else "track_sent", carrier=parcel.carrier))
            if parcel.tracking and parcel.tracking not in (parcel.url or ""):  # else the link shows it
                facts.append(Say("track_number", number=parcel.tracking))
            if parcel.expected and is_awaited:
                is_late = parcel.expected < self.today(case)
                facts.append(Say("track_was_expected" if is_late else "track_expected", day=parcel.expected))
            if parcel.url:
                facts.append(Say("track_link", url=parcel.url))
            yield from (
                NEW_PARAGRAPH,
                Text(" ".join(map(case.word, facts))),
                NEW_PARAGRAPH,
            )  # a line of its own


def _is_known(parcel: Shipment) -> bool:
    return parcel != Shipment()
