"""A desk made of jobs: a way to verify the customer, and a list of things that they can get done."""

from frontdesk.flows.customer.commands import CustomerSignedIn, SignedIn
from frontdesk.flows.customer.verifier import Verifier
from frontdesk.flows.engine.commands import WhichAccount
from frontdesk.flows.engine.consent import Instruction
from frontdesk.flows.jobs.flow import JobFlow
from frontdesk.flows.jobs.itemising import QuotedRequest
from frontdesk.flows.jobs.job import (
    Agreement,
    Answer,
    Case,
    Choice,
    Denial,
    Job,
    Progress,
    ProofNeeded,
    Proposal,
    Question,
    Referral,
    Result,
)
from frontdesk.flows.jobs.kinds import AccountKind, Looked, Sight
from frontdesk.flows.jobs.state import AskWhich, Candidate, TakeOut
from frontdesk.flows.text.consent_grammar import Mention
from frontdesk.flows.text.picker import Thing

__all__ = [
    "AccountKind",
    "Agreement",
    "Answer",
    "AskWhich",
    "Candidate",
    "Case",
    "Choice",
    "CustomerSignedIn",
    "Denial",
    "Instruction",
    "Job",
    "JobFlow",
    "Looked",
    "Mention",
    "Progress",
    "ProofNeeded",
    "Proposal",
    "Question",
    "QuotedRequest",
    "Referral",
    "Result",
    "Sight",
    "SignedIn",
    "TakeOut",
    "Thing",
    "Verifier",
    "WhichAccount",
]
