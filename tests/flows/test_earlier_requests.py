"""What a job is told of the requests that stand before its own in the plan."""

from attrs import frozen

from frontdesk import Money, support_desk
from frontdesk.flows import Command, Say
from frontdesk.flows.jobs import Job, Proposal


@frozen
class Wrap(Command):
    """Wrap the order."""


class Wrapping(Job):
    command, templates = Wrap, {"quote": "Wrapping:"}

    def propose(self, command, case):
        self.earlier = case.earlier
        return Proposal(Say("quote"), Money.of(4, "USD"), direction="charge")

    def perform(self, agreement, key):
        raise AssertionError("Nothing was agreed to.")


def test_a_job_sees_which_way_the_money_of_an_earlier_request_goes():
    desk = support_desk(jobs=[job := Wrapping()])
    for message in ("Order TR-1001, ada@example.com", "the jacket is too big", Wrap()):
        desk.send("ada", message)
    assert [(str(it.amount), it.direction) for it in job.earlier] == [("$289.00", "refund")]
