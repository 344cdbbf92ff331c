"""Opening the sessions of a desk of jobs that were stored before there were plans."""

from frontdesk.flows.jobs.state import Data


def to_plan(stored: Data) -> Data:
    """The one request under way becomes a plan of one, and the one account the customer's."""
    old, pending = stored["state"], stored.get("pending")
    phase, account, owned = old["phase"], old.get("account"), old.get("owned", [])
    challenge = old.get("challenge")
    customer = {
        "accounts": [{"key": key} for key in dict.fromkeys([*owned, *filter(None, [account])])],
        "proven": list(dict.fromkeys([*owned, *([account] if old.get("proven") else [])])),
        "is_known": bool(owned),
        "current": account,
        "claim": {"account": phase.get("claimed"), **_some(phase, "digest", "either", "wants_code")},
        "carried": phase.get("carried", ""),
        "challenge": challenge,
    }
    # A request that waits for a code is kept with that code, or with the effect that sends it.
    waiting = challenge or (pending["effect"].get("challenge") if pending else None) or {}
    plan = [
        {
            "account": account,
            "command": work["request"],
            **_some(work, "job", "seen", "terms", "amount", "binds"),
        }
        for work in (phase, waiting)
        if work.get("request")
    ]
    state = {
        "customer": customer,
        "plan": plan,
        "until": phase.get("until"),
        "offered": phase.get("about"),
        "is_closed": phase["type"] == "Done",
        "changed": [account] if account else [],
        "jobs": {account: old["jobs"]} if account and old.get("jobs") else {},
    }
    return stored | {"state": state}


def _some(data: Data, *names: str) -> Data:
    return {name: data[name] for name in names if name in data}
