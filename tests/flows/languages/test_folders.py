import json
import shutil

import pytest

from frontdesk import Desk, Settings, hotel_desk
from frontdesk.adapters.cli.main import main
from frontdesk.flows.engine.language import ENGLISH, PACKAGED, open_language, packaged_codes
from frontdesk.flows.engine.language_check import faults_in, sections
from frontdesk.flows.engine.wording import values_given
from frontdesk.ports.errors import SetupError

SPANISH = 'extends = "es"\n'


def folder(path, **files):
    for name, text in files.items():
        (path / f"{name}.toml").write_text(text, "utf-8")
    return path


@pytest.mark.parametrize("code", packaged_codes())
def test_every_packaged_language_is_complete(code):
    language = open_language(code)
    assert faults_in(language, sections()) == []
    for section in sections():
        values = [
            {name: values_given(text) for name, text in one.sentences(section).items()}
            for one in (language, ENGLISH)
        ]
        assert values[0] == values[1]


def test_a_folder_extends_a_packaged_language(tmp_path):
    files = {"language": '\ufeffextends = "de"\r\nlocale = "de-CH"', "hotel": 'purpose = "zu übernachten"'}
    desk = hotel_desk(language=folder(tmp_path, **files))
    assert desk.send("urs", "hallo").text.startswith("Guten Tag! Ich kann Ihnen helfen, zu übernachten.")
    assert 699.5 in desk.wording.language.numbers_in("699.50")


def test_a_flows_own_sentences_win_over_the_language_and_its_file_over_both(tmp_path):
    flow = hotel_desk().flow
    flow.name, flow.templates = "inn", {**flow.templates, "ask_dates_in": "When, in {city}?"}
    assert Desk(flow).send("a", "repeat").text == "When, in Portland?"
    mine = folder(tmp_path, language=SPANISH, inn='ask_dates_in = "¿Cuándo, en {city}?"')
    assert Desk(flow, language=mine).send("a", "repetir").text == "¿Cuándo, en Portland?"


@pytest.mark.parametrize(
    ("files", "told"),
    [
        ({"language": 'locale = "xx"\nextends = "es"'}, "language.toml: locale: It is a locale"),
        ({"language": 'extends = "fr"'}, "language.toml: extends: It is one of de, en, es"),
        ({"language": 'extends = "en"\nlocale = "fr"'}, "language.toml: extends: Only an English locale"),
        ({"language": 'locale = "fr"'}, r"consent.toml: yes.word: It is missing. There are \d+ more"),
        ({"language": SPANISH + 'locale = "pl"'}, "engine.toml: minute.few: It is missing"),
        ({"language": SPANISH + "numbers.words.uno = 'x'"}, "language.toml: numbers.words"),
        ({"hotel": 'room = "{cuarto}"'}, "hotel.toml: room: It has no value 'cuarto'. It has: room"),
        ({"hotel": 'room = "{room"'}, "hotel.toml: room: It is not well formed"),
        ({"hotel": "room = 3"}, "hotel.toml: room: It is missing"),
        ({"hotel": "room = "}, "hotel.toml: Invalid value"),
        ({"consent": 'yes.word = "(sí | vale"'}, "consent.toml: yes.word: Its brackets"),
        ({"consent": 'yes.word = "(sí | vale]"'}, "consent.toml: yes.word: Its brackets"),
        ({"consent": 'yes.word = "<claro>"'}, "consent.toml: yes.word: There is no part 'claro'"),
        ({"consent": 'yes.sure = "sí"'}, "consent.toml: yes.sure: The kinds of rule"),
        ({"consent": "yes = 3"}, "consent.toml: yes: It must be a table"),
        ({"answers": 'parts.staff = "<staff> <staff>"'}, "answers.toml: asides.person: Its parts refer"),
        ({"answers": 'words.no = ["no"]'}, "answers.toml: words.no: It must be a string"),
    ],
)
def test_a_bad_folder_is_refused_with_the_file_and_the_key(tmp_path, files, told):
    with pytest.raises(SetupError, match=told):
        hotel_desk(language=folder(tmp_path, **{"language": SPANISH} | files))


def test_an_unknown_language_and_a_rewording_are_refused():
    with pytest.raises(SetupError, match="de, en, es, or a folder"):
        hotel_desk(language="fr")
    with pytest.raises(SetupError, match="only in English"):
        hotel_desk(language="es", settings=Settings(rephrase=["dates"]))


def test_check_lists_all_that_a_folder_lacks(tmp_path, capsys):
    mine = shutil.copytree(PACKAGED / "es", tmp_path / "mine")
    for name, old, new in [
        ("hotel", "\nkept =", "\nkeept ="),
        ("page", "{time}", "{t}"),
        ("answers", "\nhelp =", "\n#"),
    ]:
        path = mine / f"{name}.toml"
        path.write_text(path.read_text("utf-8").replace(old, new), "utf-8")
    assert main(["check", "--language", str(mine), "--json"]) == 1
    found = json.loads(capsys.readouterr().out)
    assert [one["place"] for one in found["problems"]] == ["asides.help", "kept", "held"]
    assert [one["place"] for one in found["warnings"]] == ["keept"]
