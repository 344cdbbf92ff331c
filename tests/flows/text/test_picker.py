from datetime import date

import pytest

from frontdesk import Money
from frontdesk.flows.engine.language import open_language
from frontdesk.flows.jobs import Thing

SIZES = [
    Thing(f"{name}:", options=name.split("/"))
    for name in ("2XL/red", "X-Large/red", "10.5/red", "10/navy blue", "M/blue")
]
ORDERS = [
    Thing(
        "SH-2001", parts=["Rain jacket", "Wool socks"], day=date(2027, 6, 27), price=Money.of("439.95", "USD")
    ),
    Thing("SH-2002", parts=["Camp lantern", "Wool hat"], day=date(2027, 7, 14), price=Money.of(89, "USD")),
    Thing("SH-2003", parts=["Tablet"], day=date(2027, 7, 2), price=Money.of(240, "USD")),
]


def chosen(things, text, language="en"):
    return " ".join(thing.key.strip(":") for thing in open_language(language).picker(things).chosen(text))


@pytest.mark.parametrize(
    ("text", "keys"),
    {
        "XL": "X-Large/red",
        "xxl please": "2XL/red",
        "10": "10/navy blue",
        "10.5": "10.5/red",
        "blue": "M/blue",
        "medium, in blue": "M/blue",
        "navy": "",
        "large": "",
        "red": "",
        "3": "10.5/red",
        "medium red": "",
    }.items(),
)
def test_an_option_is_matched_whole_or_not_at_all(text, keys):
    assert chosen(SIZES, text) == keys


@pytest.mark.parametrize(
    ("text", "keys"),
    {
        "2": "SH-2002",
        "number three": "SH-2003",
        "the first one": "SH-2001",
        "the last": "SH-2003",
        "sh 2002": "SH-2002",
        "2003": "SH-2003",
        "the one with the lantern": "SH-2002",
        "the wool hat": "SH-2002",
        "the $89 one": "SH-2002",
        "the cheapest": "SH-2002",
        "July 14": "SH-2002",
        "the one from June": "SH-2001",
        "1 and 3": "SH-2001 SH-2003",
        "the jacket, the tablet": "SH-2001 SH-2003",
        "everything but the tablet": "SH-2001 SH-2002",
        "all": "SH-2001 SH-2002 SH-2003",
        "wool": "",
        "July": "",
        "4": "",
        "2 tablets": "",
        "not the tablet": "",
        "the tablet?": "",
        "the tablet is broken": "",
        "": "",
    }.items(),
)
def test_a_whole_message_picks_by_number_position_id_name_price_or_date(text, keys):
    assert chosen(ORDERS, text) == keys


@pytest.mark.parametrize(
    ("language", "text", "keys"),
    [
        ("es", "el segundo", "SH-2002"),
        ("es", "el del 14 de julio", "SH-2002"),
        ("es", "todos menos el 3", "SH-2001 SH-2002"),
        ("de", "die erste und die letzte", "SH-2001 SH-2003"),
        ("de", "die vom 2. Juli", "SH-2003"),
    ],
)
def test_it_does_so_in_each_language(language, text, keys):
    assert chosen(ORDERS, text, language) == keys
