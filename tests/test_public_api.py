"""docs/api.md lists what users rely on. After a deliberate addition: `python -m tests.test_public_api`."""

import argparse
import inspect
from importlib import import_module
from pathlib import Path
from typing import get_origin

import attrs

from frontdesk import Database
from frontdesk.adapters.cli.main import COMMANDS

PAGE = Path(__file__).parent.parent / "docs" / "api.md"
MODULES = """frontdesk frontdesk.domain frontdesk.ports frontdesk.flows frontdesk.flows.hotel
    frontdesk.flows.support frontdesk.flows.jobs
    frontdesk.adapters.files frontdesk.adapters.models frontdesk.adapters.decisions
    frontdesk.adapters.events frontdesk.adapters.http frontdesk.adapters.mcp frontdesk.testing"""

ENGINES_OWN = {"Flow.admitted", "Flow.all_commands", "Flow.command"}


def parameters(function):
    """Names and kinds, with `=` where there is a default."""
    bare = [
        one.replace(annotation=one.empty, default=one.empty if one.default is one.empty else ...)
        for one in inspect.signature(function).parameters.values()
        if one.name != "self" and not one.name.startswith("_")
    ]
    return str(inspect.Signature(bare, __validate_parameters__=False)).replace("Ellipsis", "")


def methods(kind, documented):
    """Its own, and those of any base that has no entry."""
    for base in kind.__mro__:
        if base.__module__.startswith("frontdesk") and (base is kind or base not in documented):
            for name, member in vars(base).items():
                if name.startswith(("_", "test_")) or f"{base.__name__}.{name}" in ENGINES_OWN:
                    continue
                if isinstance(member, property):
                    yield f"  .{name}"
                elif inspect.isfunction(member) or isinstance(member, classmethod):
                    yield f"  .{name}{parameters(getattr(kind, name))}"


def entry(name, value, documented):
    if get_origin(value):
        return [f"{name}, a type"]
    if not inspect.isclass(value):
        return [name + parameters(value) if callable(value) else name]
    is_made = (
        attrs.has(value) or value.__init__.__module__.startswith("frontdesk") if is_ours(value) else False
    )
    # A subclass that only fills in its base's methods adds nothing to them.
    inherited = {
        line.partition("(")[0]
        for base in value.__mro__[1:]
        if base in documented
        for line in methods(base, ())
    }
    own = [
        line for line in dict.fromkeys(methods(value, documented)) if line.partition("(")[0] not in inherited
    ]
    return [name + (parameters(value) if is_made else ""), *own]


def is_ours(kind):
    return inspect.isfunction(kind.__init__) and not getattr(kind, "_is_protocol", False)


def database_parts():
    with Database() as db:
        for name in (
            "store",
            "bookings",
            "orders",
            "refunds",
            "tickets",
            "lockouts",
            "staff",
            "sessions",
            "events",
        ):
            yield name
            yield from methods(type(getattr(db, name)), ())


def options(parser, words):
    flags = [action.option_strings[-1] for action in parser._actions[1:] if action.option_strings]
    yield " ".join([words, *flags])
    for action in parser._actions:
        if isinstance(action, argparse._SubParsersAction):
            for name, inner in action.choices.items():
                yield from options(inner, f"{words} {name}")


def command_line():
    for name in COMMANDS:
        parser = argparse.ArgumentParser()
        import_module(f"frontdesk.adapters.cli.{name}").configure(parser)
        yield from options(parser, name)


def listing():
    exports = {
        module: {name: getattr(import_module(module), name) for name in import_module(module).__all__}
        for module in MODULES.split()
    }
    documented = [value for names in exports.values() for value in names.values()]
    sections = {
        f"`{module}`": [line for name, value in names.items() for line in entry(name, value, documented)]
        for module, names in exports.items()
    } | {"Parts of a `Database`": list(database_parts()), "The command line": list(command_line())}
    return "".join(
        f"\n## {title}\n\n```text\n" + "\n".join(lines) + "\n```\n" for title, lines in sections.items()
    )


def introduction():
    return PAGE.read_text(encoding="utf-8").partition("\n## ")[0]


def test_the_public_api_is_what_the_manual_lists():
    assert PAGE.read_text(encoding="utf-8") == introduction() + listing()


if __name__ == "__main__":
    PAGE.write_text(introduction() + listing(), encoding="utf-8")
