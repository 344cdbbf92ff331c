"""The pytest plugin. Every pytest run beside frontdesk loads it, so it imports the kit only on use."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pytest

from frontdesk.adapters.testing.finding import has_turns, is_named_as_scenario

if TYPE_CHECKING:
    from frontdesk.adapters.process.fakes import ManualClock
    from frontdesk.adapters.testing.script import Script
    from frontdesk.adapters.testing.scripted import ScriptedDecisions, ScriptedModel

pytest.register_assert_rewrite("frontdesk.adapters.testing.conformance")


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> pytest.Collector | None:
    if file_path.suffix != ".toml":
        return None
    wanted = is_named_as_scenario(file_path) or parent.session.isinitpath(file_path)
    return ScenarioFile.from_parent(parent, path=file_path) if wanted and has_turns(file_path) else None


if not hasattr(pytest, "version_tuple"):  # pytest 6 would refuse the hook's arguments, and run nothing at all
    del pytest_collect_file


class ScenarioFile(pytest.File):
    def collect(self) -> Iterator[pytest.Item]:
        yield ScenarioItem.from_parent(self, name=self.path.name.partition(".")[0])


class ScenarioItem(pytest.Item):
    def runtest(self) -> None:
        from frontdesk.adapters.testing.running import ScenarioError, run_scenario
        from frontdesk.domain.errors import FrontdeskError

        try:
            run = run_scenario(self.path)
        except (ScenarioError, FrontdeskError) as error:
            raise pytest.fail.Exception(str(error), pytrace=False) from None
        for note in run.notes:
            self.warn(UserWarning(note))

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, 0, f"scenario {self.name}"


@pytest.fixture
def scripted_model(request: pytest.FixtureRequest) -> Iterator[Callable[..., ScriptedModel]]:
    """Makes a `ScriptedModel` whose script must have been played exactly by the end of the test."""
    from frontdesk.adapters.testing.scripted import ScriptedModel

    yield from _checked(ScriptedModel, request.session)


@pytest.fixture
def scripted_decisions(request: pytest.FixtureRequest) -> Iterator[Callable[..., ScriptedDecisions]]:
    """Makes a `ScriptedDecisions` whose script must have been played exactly by the end of the test."""
    from frontdesk.adapters.testing.scripted import ScriptedDecisions

    yield from _checked(ScriptedDecisions, request.session)


@pytest.fixture
def manual_clock() -> ManualClock:
    """A clock that stands at noon UTC on July 15, 2027 until it is moved."""
    from frontdesk.adapters.process.fakes import ManualClock

    return ManualClock()


def _checked(kind: type[Script[Any, Any]], session: pytest.Session) -> Iterator[Callable[..., Any]]:
    made, failures = [], session.testsfailed

    def make(*script: object, record: bool = True) -> Script[Any, Any]:
        made.append(kind(*script, record=record))
        return made[-1]

    yield make
    if (
        session.testsfailed == failures
    ):  # a test that has failed leaves its script unused, and that is no news
        for script in made:
            script.check()
