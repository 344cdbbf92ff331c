"""Asking how things stand. A model is sent these docstrings, so they are terse."""

from attrs import frozen

from frontdesk.flows.engine.commands import Command


@frozen
class TrackOrder(Command):
    """Where the order is, or when it will come."""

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


@frozen
class CheckReference(Command):
    """The status of a ticket, or of an RMA- or ESC- number."""

    examples = (
        "What's happening with my ticket?",
        "Any news on RMA-204817?",
        "Status of ESC-40912 please",
        "Has anyone looked at my complaint yet?",
        "I opened a support ticket last week and heard nothing",
        "Is ticket 55120 still open?",
        "I have an RMA number and want to know where it stands",
        "Did your staff get to my case?",
        "Following up on the ticket you gave me",
        "Can you look up RMA 771203?",
        "I'm waiting for a reply to my ticket",
        "Was my support case closed?",
    )
    number: str | None = None
