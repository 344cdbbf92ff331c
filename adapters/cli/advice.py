"""A file's problems, with what the command line can add: where to see more."""

import argparse

from frontdesk.adapters.files.problems import MOST_SHOWN, FileProblems

_CHECKED = ("hotels", "tariff", "orders")


def advised(error: Exception, args: argparse.Namespace) -> str:
    if not isinstance(error, FileProblems):
        return str(error)
    file, given = error.problems[0].file, vars(args)
    checkable = [*(given.get(option) for option in _CHECKED), *(given.get("policy") or ())]
    if len(error.problems) > MOST_SHOWN and file in checkable:
        return f"{error}\n`frontdesk check` lists them all."
    return str(error)
