import io
import re
import sys

import pytest

from frontdesk import hotel_desk
from frontdesk.adapters.cli.layout import fitted
from frontdesk.adapters.cli.talk import Talk
from frontdesk.adapters.cli.terminal import converse
from frontdesk.adapters.models import Fallback, Retry
from frontdesk.adapters.process.system import MessageClock
from frontdesk.flows import Quote
from frontdesk.ports import ModelError
from frontdesk.testing import ScriptedModel
from tests.domain.builders import TODAY

SEARCH = "A suite from Aug 3 to 9, no limit, with wifi and parking, any distance", "search"


@pytest.fixture
def shown(monkeypatch, capsys):
    def shown(*lines, columns=100, **options):
        monkeypatch.setattr(sys, "stdin", io.StringIO("\n".join(lines)))
        monkeypatch.setenv("COLUMNS", str(columns))
        clock = MessageClock()
        converse(Talk(hotel_desk(clock=clock, **options), clock, TODAY), "s")
        return capsys.readouterr()

    return shown


def figures(text):
    return sorted(re.findall(r"\$[\d,]+\.\d\d|\d+\.\d", text))


@pytest.mark.parametrize("columns", [30, 60, 80])
@pytest.mark.parametrize("aspect", ["price", "rooms", "amenities", "distance"])
def test_a_narrow_terminal_gets_every_figure_whole_and_no_line_too_long(shown, columns, aspect):
    said = *SEARCH, f"compare 1, 2, 3 and 4 on {aspect}"
    wide, narrow = shown(*said, columns=400).out, shown(*said, columns=columns).out
    assert max(map(len, wide.splitlines())) > 80
    assert [line for line in narrow.splitlines() if len(line) > columns and "you>" not in line] == []
    assert figures(narrow) == figures(wide) != []


def test_a_quote_too_wide_for_its_columns_keeps_each_amount_with_its_label():
    quote = Quote((("Two merino base layers, too small", "$136.00"),), ("Total", "$136.00"))
    assert fitted(quote, 30) == ["  Two merino base layers, too", "    small: $136.00", "  Total: $136.00"]


def test_a_models_failure_is_told_once_in_each_turn(shown):
    down = ScriptedModel(lambda _: ModelError("connection", "It is down.", retryable=True))
    model = Fallback(down, retry=Retry(attempts=2, first_wait=0, trip_after=9))
    assert shown("who won the cup?", "and the league?", model=model).err.count("It is down.") == 2
