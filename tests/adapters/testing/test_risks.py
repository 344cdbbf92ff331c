import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[3]
TABLE = (ROOT / "CONTRIBUTING.md").read_text("utf-8").partition("| Risk | Tests |")[2].partition("\n\n")[0]
RISKS = dict(re.findall(r"(?m)^\| (.+) \| (.+) \|$", TABLE))


@pytest.fixture(scope="module")
def names():
    sources = (path.read_text("utf-8") for path in (ROOT / "tests").rglob("test_*.py"))
    return [name for source in sources for name in re.findall(r"(?m)^\s*(?:def|class) (\w+)", source)]


def test_the_manual_maps_eleven_risks():
    assert len(RISKS) == 11


@pytest.mark.parametrize("prefix", re.findall(r"`(\w+)`", TABLE))
def test_each_test_that_the_manual_names_exists(prefix, names):
    assert any(name.startswith(prefix) for name in names)
