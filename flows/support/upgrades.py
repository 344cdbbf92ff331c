"""Opening the support sessions that were stored before there were jobs."""

from typing import Any

Data = dict[str, Any]


def to_jobs(stored: Data) -> Data:
    """Version 1 had a phase and an effect for each job. Version 2 has one of each for all of them."""
    order, pending = stored["state"]["order"], stored.get("pending")
    upgraded = stored | {"state": {"phase": _phase(stored["state"]["phase"]), "account": order}}
    return (
        upgraded | {"pending": pending | {"effect": _effect(pending["effect"], order)}}
        if pending
        else upgraded
    )


def _phase(phase: Data) -> Data:
    returning = {
        "job": "return",
        "request": {"name": "return_items", "arguments": {"items": phase.get("items")}},
    }
    match phase["type"]:
        case "Returning":
            # That version took a complaint for an instruction, so what it gathered is quoted.
            return {"type": "Asking", **returning}
        case "Quoted":
            terms = {"verdict": phase["verdict"], "today": phase["until"][:10]}
            return _held(returning, terms, phase["verdict"]["refund"], phase["until"])
        case "Cancelling":
            request = {"name": "cancel_return", "arguments": {"id": phase["return_id"]}}
            return _held(
                {"job": "cancel_return", "request": request},
                {"return_id": phase["return_id"]},
                None,
                phase["until"],
            )
        case "Billing":
            request = {"name": "show_charges", "arguments": {}}
            return {"type": "Asking", "job": "dispute", "request": request, "binds": True}
    return phase


def _held(work: Data, terms: Data, amount: object, until: str) -> Data:
    return {"type": "Held", **work, "terms": terms, "amount": amount, "until": until}


def _effect(effect: Data, order: str | None) -> Data:
    terms = {name: value for name, value in effect.items() if name != "type"}
    agreed = {"type": "JobEffect", "account": order, "terms": terms}
    match effect["type"]:
        case "Refund":
            return agreed | {"job": "return", "amount": effect["verdict"]["refund"]}
        case "Withdrawal":
            return agreed | {"job": "cancel_return", "amount": None}
        case "Escalation" if effect["matter"]["kind"] != "person":
            return effect | {"job": "dispute"}
    return effect
