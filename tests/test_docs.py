"""The manual is true: its samples run, its excerpts are real, and its links lead somewhere."""

import io
import re
import sys
from pathlib import Path

import pytest

from frontdesk import hotel_desk
from frontdesk.adapters.cli.main import main
from frontdesk.flows.engine.graph import mermaid

ROOT = Path(__file__).parent.parent
TUTORIALS = ROOT / "docs" / "tutorials"
PAGES = [ROOT / "README.md", ROOT / "CONTRIBUTING.md", *sorted((ROOT / "docs").rglob("*.md"))]


def name(page):
    return page.relative_to(ROOT).as_posix()


def blocks(page, kind):
    return re.findall(rf"^```{kind}\n(.*?)^```$", page.read_text(encoding="utf-8"), re.S | re.M)


def pages_with(kind):
    return pytest.mark.parametrize("page", [page for page in PAGES if blocks(page, kind)], ids=name)


@pages_with("python")
def test_every_sample_runs(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {"__name__": "__main__"}
    for number, block in enumerate(blocks(page, "python"), 1):
        exec(compile(block, f"{page.name}, sample {number}", "exec"), names)
    for test in [value for key, value in names.items() if key.startswith("test_")]:
        test()


def test_the_tutorials_scenario_passes(tmp_path):
    (scenario,) = blocks(TUTORIALS / "testing.md", "toml")
    (tmp_path / "jacket.scenario.toml").write_text(scenario, encoding="utf-8")
    assert main(["test", str(tmp_path / "jacket.scenario.toml")]) == 0


@pages_with("python excerpt")
def test_every_excerpt_stands_in_an_example(page):
    examples = "".join(path.read_text(encoding="utf-8") for path in (ROOT / "examples").glob("*.py"))
    assert [block for block in blocks(page, "python excerpt") if block not in examples] == []


@pytest.mark.parametrize("page", PAGES, ids=name)
def test_every_link_leads_to_a_file(page):
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text(encoding="utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_files_that_the_architecture_names_exist():
    page = (ROOT / "docs" / "architecture.md").read_text(encoding="utf-8")
    paths = re.findall(r"`(\w+/[\w/.]*)`", page)
    assert len(paths) > 20
    assert [path for path in paths if not ((ROOT / path).exists() or (ROOT / "flows" / path).exists())] == []


def test_the_diagram_is_drawn_from_the_flow():
    drawn = [mermaid(hotel_desk().flow) + "\n"]
    assert blocks(ROOT / "docs" / "architecture.md", "mermaid") == drawn


def test_the_readmes_transcript_is_real(monkeypatch, capsys):
    command, _, shown = blocks(ROOT / "README.md", "console")[0].partition("\n")
    typed = re.findall(r"^you>  (.*\n)", shown, re.M)
    monkeypatch.setattr(sys, "stdin", io.StringIO("".join(typed)))
    monkeypatch.setenv("COLUMNS", "100")
    monkeypatch.delenv("FRONTDESK_DB", raising=False)
    assert main(command.split()[2:]) == 0
    printed, shown = (re.sub(r"-\d{6}\b", "", text) for text in (capsys.readouterr().out, shown))
    assert printed == shown + "\nyou>  \n"
