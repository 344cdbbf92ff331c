"""A desk made of jobs: a way to verify the customer, and a list of things that they can get done."""

from frontdesk.flows.jobs.flow import JobFlow
from frontdesk.flows.jobs.job import (
    Agreement,
    Answer,
    Case,
    Denial,
    Job,
    Progress,
    ProofNeeded,
    Proposal,
    Question,
    Referral,
)
from frontdesk.flows.jobs.verifier import SignedIn, Verifier

__all__ = [
    "Agreement",
    "Answer",
    "Case",
    "Denial",
    "Job",
    "JobFlow",
    "Progress",
    "ProofNeeded",
    "Proposal",
    "Question",
    "Referral",
    "SignedIn",
    "Verifier",
]
