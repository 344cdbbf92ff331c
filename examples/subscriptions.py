"""A desk of one's own. Try `frontdesk chat examples.subscriptions:desk` as AC-100, ann@example.com."""

from collections import namedtuple
from typing import Literal
from zlib import crc32

from attrs import frozen

from frontdesk import Database, Money, Outcome
from frontdesk.flows import Command, Say
from frontdesk.flows.jobs import Agreement, Case, Denial, Job, JobFlow, Proposal, Question, Verifier
from frontdesk.ports import Refusal

PRICES = {"basic": Money.of(10, "USD"), "team": Money.of(30, "USD"), "pro": Money.of(50, "USD")}
Account = namedtuple("Account", "id email plan days_left invoice")  # the last invoice, in cents
COLUMNS = "id TEXT PRIMARY KEY, email TEXT, plan TEXT, days_left INT, invoice INT"
ANN = Account("AC-100", "ann@example.com", "team", 15, 3000)


@frozen
class ChangePlan(Command):
    """Move to another plan."""

    plan: Literal["basic", "team", "pro"] | None = None


@frozen
class CancelPlan(Command):
    """Cancel the subscription."""

    anyway: bool = False  # the customer has turned the cheaper plan down


@frozen
class RefundInvoice(Command):
    """Refund the last invoice."""


@frozen
class Change:
    column: str
    old: str | int
    new: str | int


class Billing(Job[Account]):
    terms = Change

    def __init__(self, db: Database) -> None:
        self.db = db

    def foresee(self, agreed: Agreement[Change], case: Case[Account]) -> Account:
        return case.account._replace(**{agreed.terms.column: agreed.terms.new})

    def perform(self, agreed: Agreement[Change], key: str) -> Outcome | Refusal:
        change, done = agreed.terms, Outcome(self.name, f"SUB-{crc32(key.encode())}", agreed.amount)
        update = f"UPDATE accounts SET {change.column} = ? WHERE id = ? AND {change.column} = ?"
        values = (change.new, agreed.account, change.old)
        return self.db.once(key, lambda sql: done if sql.run(update, *values) else Refusal("changed"))


class Changing(Billing):
    command = ChangePlan
    templates = {"which": "Which plan?", "ended": "You have no plan.", "quote": "{plan} costs you today:"}

    def propose(self, command: ChangePlan, case: Case[Account]) -> Proposal | Question | Denial:
        if (old := case.account.plan) not in PRICES:
            return Denial(Say("ended"))
        if (new := command.plan or old) == old:
            return Question(Say("which"), [(plan, ChangePlan(plan)) for plan in PRICES if plan != old])
        due = (PRICES[new] - PRICES[old]).prorate(case.account.days_left, 30)
        return Proposal(Say("quote", plan=new), due, terms=Change("plan", old, new), direction="charge")


class Cancelling(Billing):
    command = CancelPlan
    templates = {"stay": "Would basic suit you?", "ended": "You have no plan.", "quote": "It would end now."}

    def propose(self, command: CancelPlan, case: Case[Account]) -> Proposal | Question | Denial:
        if case.account.plan not in PRICES:
            return Denial(Say("ended"))
        if case.account.plan != "basic" and not command.anyway:
            choices = [("Move to basic", ChangePlan("basic")), ("Cancel anyway", CancelPlan(anyway=True))]
            return Question(Say("stay"), choices, yes=ChangePlan("basic"))
        return Proposal(Say("quote"), terms=Change("plan", case.account.plan, "none"))


class Refunding(Billing):
    command = RefundInvoice
    templates = {"none": "That invoice has been refunded.", "quote": "I can refund your invoice:"}

    def propose(self, command: RefundInvoice, case: Case[Account]) -> Proposal | Denial:
        if not (paid := case.account.invoice):
            return Denial(Say("none"))
        return Proposal(
            Say("quote"), Money(paid, "USD"), terms=Change("invoice", paid, 0), direction="refund"
        )


def desk(db: Database) -> JobFlow:
    """Run it with `Desk(desk, db="desk.sqlite")`."""
    with db.transaction() as sql:
        sql.run(f"CREATE TABLE IF NOT EXISTS accounts ({COLUMNS})")
        sql.run("INSERT INTO accounts VALUES (?, ?, ?, ?, ?) ON CONFLICT DO NOTHING", *ANN)

    def find(typed: str) -> Account | None:
        with db.transaction() as sql:
            return (row := sql.row("SELECT * FROM accounts WHERE id = ?", typed.upper())) and Account(*row)

    verifier = Verifier(find, lambda account: [account.email], db.lockouts)
    return JobFlow("plans", verifier, [Changing(db), Cancelling(db), Refunding(db)], tickets=db.tickets)
