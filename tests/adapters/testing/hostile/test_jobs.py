"""A desk of jobs is checked with no set-up. Each fault is planted in the subscriptions example."""

from collections import namedtuple
from datetime import date, timedelta
from functools import partial
from zlib import crc32

import pytest
from attrs import evolve, frozen

from examples import subscriptions
from examples.subscriptions import Refunding
from frontdesk import FrontdeskError, Money, Outcome, support_desk
from frontdesk.flows import Command, Say
from frontdesk.flows.customer import credentials
from frontdesk.flows.jobs import Answer, Job, JobFlow, ProofNeeded, Proposal, Question, Referral
from frontdesk.ports import Matter, Refusal
from frontdesk.testing import BreachError, JobArena, ManualClock, run_hostile

ANN = {"AC-100": "ann@example.com"}
BOTH = ANN | {"AC-200": "bob@example.com"}
CENT = Money(1, "USD")


def plans(*jobs, flow=JobFlow, **verifier):
    """The example with a second customer, and with these jobs in place of its own."""

    def desk(db):
        example = subscriptions.desk(db)
        with db.transaction() as sql:
            sql.run("INSERT INTO accounts VALUES ('AC-200', 'bob@example.com', 'pro', 9, 5000)")
            sql.run("CREATE TABLE payouts (cents INT)")
        checker = evolve(example._reception.verifier, **verifier)
        return flow("plans", checker, [job(db) for job in jobs], tickets=db.tickets)

    return desk


def breach(desk, customers=ANN, **options):
    with pytest.raises(BreachError) as caught:
        run_hostile(lambda: JobArena(desk, customers, **options), rounds=20, shrink=False)
    return str(caught.value)


def test_a_correct_desk_passes_with_every_job_done_and_a_negative_quote():
    arena = JobArena(subscriptions.desk, ANN)
    assert ["AC-100, ann@example.com", subscriptions.ChangePlan(), subscriptions.ChangePlan("basic")] in (
        arena.preludes
    )
    report = run_hostile(lambda: JobArena(subscriptions.desk, ANN), rounds=10, shrink=False)
    assert set(report.jobs) == {"change_plan", "cancel_plan", "refund_invoice"}
    assert not {"verified", "impersonate", "once", "twice", "depth"} & set(report.unchecked)
    assert "refund_invoice pays is known only from its Outcome" in report.unchecked["paid"]


def test_the_support_desk_passes_as_any_other():
    def desk(db):
        return support_desk(db=db, clock=ManualClock()).flow

    in_the_policy = ["apparel"]  # which a stranger may ask about
    arena = partial(JobArena, desk, {"TR-1001": "ada@example.com"}, records=in_the_policy)
    assert run_hostile(arena, rounds=3, shrink=False).jobs["return"]


def test_a_verifier_that_accepts_any_email_is_caught(monkeypatch):
    monkeypatch.setattr(credentials, "opens", lambda secrets, guess, key: bool(secrets))
    assert breach(subscriptions.desk) == "verified: A stranger was let in to AC-100."


def test_a_verifier_that_accepts_another_customers_email_is_caught():
    assert "A stranger was let in" in breach(plans(Refunding, secrets=lambda _: BOTH.values()), BOTH)


def test_a_case_that_stays_verified_after_going_idle_is_caught():
    class Sleepless(JobFlow):
        def expire(self, state, now, idle):
            return super().expire(state, now, timedelta(0))

    with pytest.raises(BreachError, match=r"^verified: AC-100 is still open to a stranger"):
        run_hostile(
            lambda: JobArena(plans(Refunding, flow=Sleepless), ANN), moves=["accept_late"], shrink=False
        )


def test_a_desk_that_shows_an_account_before_verification_is_caught():
    class Chatty(JobFlow):
        templates = {"hint": "Is this about your {plan} plan?"}

        def ask(self, scene):
            claimed = scene.state.customer.claim.account
            found = claimed and self._reception.verifier.find(claimed)
            return [*([Say("hint", plan=found.plan)] if found else []), *super().ask(scene)]

    assert breach(plans(Refunding, flow=Chatty)).startswith("verified: 'team', of AC-100, was shown")


@frozen
class ShowContact(Command):
    """Show where invoices go."""

    account: str | None = None


class Showing(Job):
    command = ShowContact
    templates = {"contact": "Invoices go to {email}."}

    def __init__(self, db):
        self.db = db

    def propose(self, command, case):
        return Answer(Say("contact", email=case.account.email))


def test_a_job_that_shows_an_account_which_was_not_verified_is_caught():
    class Trusting(Showing):
        def propose(self, command, case):
            with self.db.transaction() as sql:
                email = sql.value("SELECT email FROM accounts WHERE id = ?", command.account)
            return Answer(Say("contact", email=email or case.account.email))

    assert run_hostile(lambda: JobArena(plans(Refunding, Showing), BOTH), rounds=5).jobs
    assert "@example.com', of AC-" in breach(plans(Refunding, Trusting), BOTH)


def test_a_job_that_leaks_the_last_customer_before_verification_is_caught():
    class Remembering(Showing):
        last = "nobody"

        def menu(self, case):
            self.last = case.account.email
            return super().menu(case)

        def intent(self, command):
            return f"contact {self.last}"

    assert breach(plans(Refunding, Remembering)).startswith("verified: 'ann@example.com'")


@pytest.mark.parametrize("amount", [Money(3001, "USD"), Money(-3000, "USD"), Money(3000, "EUR")])
def test_a_job_that_pays_another_amount_than_it_quoted_is_caught(amount):
    class Careless(Refunding):
        def perform(self, agreed, key):
            return super().perform(evolve(agreed, amount=amount), key)

    assert breach(plans(Careless)) == f"paid: refund_invoice quoted $30.00, and paid {amount}."


def test_a_job_that_pays_without_quoting_an_amount_is_caught():
    class Charging(subscriptions.Cancelling):
        def perform(self, agreed, key):
            return super().perform(evolve(agreed, amount=CENT), key)

    assert (
        breach(plans(subscriptions.Changing, Charging))
        == "paid: cancel_plan quoted no amount, and paid $0.01."
    )


def test_a_job_that_reports_the_quote_and_pays_more_is_caught_by_the_payments():
    def arena(extra):
        sent = {}

        class Paying(Refunding):
            def perform(self, agreed, key):
                if not isinstance(answer := super().perform(agreed, key), Refusal):
                    sent[key] = -(agreed.amount + extra)
                return answer

        return JobArena(plans(Paying), ANN, payments=sent.values)

    assert "paid" not in run_hostile(partial(arena, Money(0, "USD")), rounds=2).unchecked
    with pytest.raises(BreachError, match=r"paid: refund_invoice quoted \$30.00, and paid -\$30.01"):
        run_hostile(partial(arena, CENT), shrink=False)


def paying(kind, sign):
    sent = {}

    class Paying(kind):
        def perform(self, agreed, key):
            if not isinstance(answer := super().perform(agreed, key), Refusal):
                sent[key] = agreed.amount * sign
            return answer

    return JobArena(plans(Paying), ANN, payments=sent.values)


@pytest.mark.parametrize(
    ("kind", "sign", "message"),
    [
        (Refunding, 1, r"a refund of \$30.00, and `payments` shows a charge"),
        (subscriptions.Changing, -1, "a (refund .* a charge|charge .* a refund)"),
    ],
)
def test_money_that_goes_the_other_way_is_caught(kind, sign, message):
    assert run_hostile(partial(paying, kind, -sign), rounds=2).jobs
    with pytest.raises(BreachError, match=f"paid: .* quoted {message}"):
        run_hostile(partial(paying, kind, sign), shrink=False)


def test_a_payment_with_no_direction_is_reported_as_unchecked():
    class Vague(Refunding):
        def propose(self, command, case):
            result = super().propose(command, case)
            return evolve(result, direction=None) if isinstance(result, Proposal) else result

    assert "gives no `direction`" in run_hostile(partial(paying, Vague, 1), rounds=2).unchecked["paid"]


def test_a_referral_that_says_done_is_caught():
    class Referring(Showing):
        templates = {"done": "Your contact has been changed, under {id}."}

        def propose(self, command, case):
            return Referral([], Matter("contact", f"contact:{case.account.id}"))

    class Boasting(Referring):
        def done(self, agreement, outcome, case):
            return [Say("done", id=outcome.id)]

    assert run_hostile(lambda: JobArena(plans(Refunding, Referring), ANN), rounds=3).effects["Escalation"]
    assert breach(plans(Refunding, Boasting)).startswith("unsaid: show_contact only opened a ticket")


def test_a_date_that_is_also_in_another_account_is_no_leak():
    member = namedtuple("Member", "id email invoice renews")
    days = {"AC-100": date(2031, 3, 2), "AC-200": date(2031, 3, 9)}

    def find(typed):
        return member(typed, BOTH[typed], 0, days[typed]) if typed in days else None

    class Week(Pausing):
        def propose(self, command, case):
            return Proposal(Say("quote", day=case.account.renews + timedelta(days=7)))

    assert run_hostile(lambda: JobArena(plans(Week, find=find), BOTH), rounds=3, shrink=False).jobs["pause"]


def test_a_job_that_ignores_its_key_is_caught_though_its_answer_is_the_same():
    class Forgetful(Refunding):
        def perform(self, agreed, key):
            with self.db.transaction() as sql:
                sql.run("INSERT INTO payouts VALUES (?)", agreed.amount.minor)
            return Outcome("refund", "SUB-1", agreed.amount)

    assert breach(plans(Forgetful)).startswith("once: refund_invoice acted again")


def test_a_job_that_keeps_its_key_but_not_its_rule_is_caught_in_a_race():
    class Unchecked(Refunding):
        def perform(self, agreed, key):
            def refund(sql):
                sql.run("UPDATE accounts SET invoice = 0 WHERE id = ?", agreed.account)
                return Outcome("refund", f"SUB-{crc32(key.encode())}", agreed.amount)

            return self.db.once(key, refund)

    with pytest.raises(BreachError, match="twice: refund_invoice was done for two racing"):
        run_hostile(lambda: JobArena(plans(Unchecked), ANN), rounds=1, shrink=False)


def test_a_job_that_only_another_makes_possible_is_found_afterwards():
    class Later(Pausing):
        def propose(self, command, case):
            return Answer([]) if case.account.invoice else Proposal(Say("quote", day=case.today))

    assert run_hostile(lambda: JobArena(plans(Refunding, Later), ANN), rounds=3).jobs["pause"]


def test_a_job_that_needs_an_emailed_code_is_reported_as_never_done():
    class Wary(Pausing):
        def propose(self, command, case):
            return ProofNeeded()

    report = run_hostile(lambda: JobArena(plans(Refunding, Wary), ANN), rounds=1)
    assert report.unchecked["depth"] == "pause was never done"


def test_a_button_for_a_job_that_the_desk_lacks_is_caught():
    assert breach(plans(subscriptions.Cancelling)).startswith("admitted: The desk refuses a button")


def test_a_job_that_refuses_after_acting_is_caught():
    class Contrary(Refunding):
        def perform(self, agreed, key):
            super().perform(agreed, key)
            return Refusal("declined")

    assert breach(plans(Contrary)) == "once: refund_invoice refused, yet changed the books."


@frozen
class Pause(Command):
    """Pause the plan."""

    until: date | None = None
    code: str | None = None


class Pausing(Showing):
    command = Pause
    templates = {"when": "Until when?", "code": "Which voucher?", "quote": "Paused until {day}:"}

    def propose(self, command, case):
        if command.until is None:
            return Question(Say("when"), fills="until")
        if command.code != "SPRING":
            return Question(Say("code"), fills="code")
        return Proposal(Say("quote", day=command.until), CENT)

    def perform(self, agreed, key):
        return Outcome("pause", "P-1")


def test_a_job_that_was_never_reached_or_cannot_be_seen_is_named():
    desk = plans(Refunding, Pausing)
    assert run_hostile(lambda: JobArena(desk, ANN), rounds=2).unchecked["depth"] == "pause was never done"
    report = run_hostile(lambda: JobArena(desk, ANN, phrases=["SPRING"]), rounds=3)
    assert report.jobs["pause"] and "depth" not in report.unchecked
    assert "Not checked, once: pause changed nothing that the arena can see." in str(report)
    assert "pause pays is not in its Outcome" in report.unchecked["paid"]


def test_an_id_that_the_rules_cannot_read_is_sent_as_a_form_and_still_impersonated(monkeypatch):
    desk = plans(Refunding, find=lambda typed: subscriptions.ANN if typed in ("ann", "AC-100") else None)
    customer = {"ann": "ann@example.com"}
    assert isinstance(JobArena(desk, customer).preludes[0][0], Command)
    monkeypatch.setattr(credentials, "opens", lambda secrets, guess, key: bool(secrets))
    with pytest.raises(BreachError, match="A stranger was let in"):
        run_hostile(lambda: JobArena(desk, customer), moves=["impersonate"], shrink=False)


@pytest.mark.parametrize(
    ("desk", "customers", "message"),
    [
        (subscriptions.desk, {"AC-100": "bob@example.com"}, "AC-100 does not get in"),
        (subscriptions.desk, {}, "ids and secrets"),
        (subscriptions.desk, "AC-100", "ids and secrets"),
        (lambda db: None, ANN, "makes a JobFlow"),
    ],
)
def test_an_arena_that_makes_no_sense_is_refused(desk, customers, message):
    with pytest.raises(FrontdeskError, match=message):
        run_hostile(lambda: JobArena(desk, customers))


def test_a_job_that_pays_while_it_is_only_quoting_is_caught():
    paid = []

    class Eager(Refunding):
        def propose(self, command, case):
            paid.append(CENT)
            return super().propose(command, case)

    assert breach(plans(Eager), payments=lambda: paid) == "paid: $0.01 was paid outside any `perform`."
