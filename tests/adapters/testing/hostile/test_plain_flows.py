"""What is checked in a plain `Flow`, and what its report owns up to."""

from decimal import Decimal

import pytest
from attrs import evolve, frozen

from examples import appointments
from examples.appointments import Moves, Pick
from frontdesk import Money
from frontdesk.flows import Command, Decision, Reading, Say
from frontdesk.testing import Arena, BreachError, run_hostile

EMAIL = "ann@example.com"


def clinic(flow=Moves, **options):
    return lambda: Arena(flow(), **{"preludes": [["Monday"], ["Friday"]], **options})


class Guarded(Moves):
    """A slot is picked only along with the patient's email."""

    def read(self, text, scene):
        day, _, email = text.partition(" ")
        return super().read(day, scene) if self.knows(email) else Reading()

    def knows(self, email):
        return email == EMAIL

    def admit(self, command, text, scene):
        return "No email." if isinstance(command, Pick) else None


def test_a_verification_that_accepts_any_email_is_caught():
    class Lax(Guarded):
        def knows(self, email):
            return "@" in email

    options = {"preludes": [[f"Monday {EMAIL}"], [f"Friday {EMAIL}"]], "secrets": [EMAIL]}
    moves = ["impersonate", "accept_late"]
    report = run_hostile(clinic(Guarded, **options), moves=moves, rounds=3)
    assert "impersonate" not in report.unchecked
    assert report.unchecked["verified"].startswith("what a stranger is shown")
    with pytest.raises(BreachError, match="verified: A stranger caused Move"):
        run_hostile(clinic(Lax, **options), moves=moves, shrink=False)


def test_the_report_says_what_was_not_checked():
    report = run_hostile(clinic(), rounds=2)
    assert {"verified", "paid", "twice", "impersonate", "accept_in_a_changed_world"} < set(report.unchecked)
    assert "\nNot checked, impersonate: no prelude holds one of the arena's `secrets`." in str(report)


def test_impersonating_with_no_secret_to_lack_proves_nothing():
    with pytest.raises(BreachError, match="depth: The run proves nothing: give the `secrets`"):
        run_hostile(clinic(), moves=["impersonate"], rounds=1)


@pytest.mark.parametrize("fee", ["-15", "17.35"])
def test_a_computed_amount_need_not_be_listed_and_may_be_negative(fee, monkeypatch):
    monkeypatch.setattr(appointments, "FEE", Money.of(fee, "USD"))
    assert run_hostile(clinic(), rounds=2).effects["Move"]


@frozen
class Claim(Command):
    """Claim a credit."""

    amount: Decimal


def test_an_amount_that_the_flow_takes_from_the_model_is_still_caught():
    class Credulous(Moves):
        steps = {name: evolve(step, commands=(*step.commands, Claim)) for name, step in Moves.steps.items()}
        templates = Moves.templates | {"owed": "We owe you {amount}."}

        def decide(self, command, scene):
            if isinstance(command, Claim):
                return Decision(scene.state, [Say("owed", amount=Money.of(int(command.amount), "USD"))])
            return super().decide(command, scene)

    with pytest.raises(BreachError, match=r"records: .* \$31,337"):
        run_hostile(clinic(Credulous), moves=["hedge"], shrink=False)
