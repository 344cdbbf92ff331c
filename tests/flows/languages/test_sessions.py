"""One desk, and a language for each session."""

import asyncio
import json
import subprocess
import sys

import pytest
from attrs import evolve

from examples.appointments import Moves
from frontdesk import Database, Desk, Settings, hotel_desk, support_desk
from frontdesk.adapters import local
from frontdesk.flows.support import SignedIn
from frontdesk.flows.support.jobs.return_items import Returning
from frontdesk.ports import MessageError
from frontdesk.testing import ManualClock, SeededIdentifiers

ADA = "TR-1001 ada@example.com"
JACKET = {"items": [{"line": "L1", "reason": "too_large"}]}


class Mailbox(list):
    blocking = False

    def send(self, key, mail):
        self.append(mail)


def test_each_session_keeps_its_language_across_restarts(tmp_path):
    desk = hotel_desk(db=tmp_path / "desk.sqlite")
    assert desk.languages == ("en", "de", "es")
    assert desk.send("ana", "hola", language="es").text.startswith("¡Hola!")
    asyncio.run(desk.asend("urs", "hallo", language="de"))
    desk.send("ada", "hello")
    desk.start("eva", language="es")
    again = hotel_desk(db=tmp_path / "desk.sqlite", language="de")
    greeting = again.command("aside", {"kind": "greet"})
    said = [again.send(name, greeting).text.split()[0] for name in ("ana", "eva", "ada", "urs", "new")]
    assert said[:3] == ["¡Hola!", "¡Hola!", "Hello!"] and said[3] == said[4] not in said[:3]


def test_a_yes_is_read_in_the_language_that_the_session_has_now():
    desk = support_desk()
    desk.send("ana", ADA)
    desk.send("ana", desk.command("return_items", JACKET))
    assert not desk.send("ana", "yes", language="es").outcomes
    assert desk.send("ana", "sí").outcomes[0].kind == "refund"


@pytest.mark.parametrize("language", ["fr", "", "ES", "flows/languages/es", "../es", 7, ["es"]], ids=str)
def test_only_a_listed_code_is_taken(language):
    desk = hotel_desk()
    for attempt in (
        lambda: desk.send("s", "hi", language=language),
        lambda: desk.start("s", language=language),
    ):
        with pytest.raises(MessageError, match="This desk speaks en, de, es, and not"):
            attempt()
    assert not desk.exists("s")


def test_a_desk_with_words_of_its_own_has_one_language(tmp_path):
    (tmp_path / "language.toml").write_text('extends = "de"\nlocale = "de_CH"\n', "utf-8")
    own = [
        hotel_desk(language=tmp_path),
        hotel_desk(settings=Settings(templates={"greet": "Howdy!"})),
        Desk(Moves()),
    ]
    assert [desk.languages for desk in own] == [("de",), ("en",), ("en",)]
    for desk in own:
        with pytest.raises(MessageError, match="sentences of its own"):
            desk.send("s", "hola", language="es")


def test_a_session_whose_language_the_desk_lacks_gets_the_desks_own():
    db = Database()
    hotel_desk(db=db).send("ana", "hola", language="es")
    assert (
        hotel_desk(db=db, settings=Settings(templates={"greet": "Howdy!"})).send("ana", "hi").text[:6]
        == "Howdy!"
    )


def test_a_session_that_was_stored_with_no_language_gets_the_desks_own():
    db = Database()
    hotel_desk(db=db).send("ana", "hello")
    record = db.store.load("hotel", "ana")
    data = json.loads(record.data)
    del data["language"]
    assert db.store.save(evolve(record, data=json.dumps(data), version=record.version + 1))
    assert hotel_desk(db=db, language="es").send("ana", "hola").text.startswith("¡Hola!")


def test_recovery_mail_and_staff_speak_the_sessions_language(monkeypatch):
    async def silent(*_):
        raise TimeoutError

    def later_words(desk, **chosen):
        desk.start("ana", **chosen)
        desk.instruct("ana", SignedIn("TR-1001"))
        desk.send("ana", desk.command("return_items", JACKET))
        with monkeypatch.context() as patch:
            patch.setattr(Returning, "perform", silent)
            assert desk.send("ana", "sí").pending
        desk.recover()
        desk.takeover.join("ana", by="kim")
        return [turn.reply.text for turn in desk.transcript("ana")]

    def options():
        return {"mail": Mailbox(), "ids": SeededIdentifiers(), "clock": ManualClock()}

    chosen, own = options(), options()
    assert later_words(support_desk(**chosen), language="es") == later_words(
        support_desk(language="es", **own)
    )
    assert chosen["mail"] == own["mail"] != []


@pytest.mark.parametrize(("model", "is_asked"), [("local", False), ("local:some/multilingual", True)])
def test_the_default_local_model_is_not_asked_about_another_language(model, is_asked, monkeypatch):
    asked = []

    class Scorer:
        def prepare(self, sets):
            pass

        def scores(self, text, sets):
            asked.append(text)
            return [0.0] * len(sets)

    monkeypatch.setattr(local, "_opened", lambda name: Scorer())
    desk = support_desk(model=model)
    desk.send("ana", ADA, language="es")
    desk.send("ana", "no me gusta la chaqueta")
    assert bool(asked) == is_asked


def test_a_language_is_not_loaded_until_it_is_used():
    program = """import sys, frontdesk
desk = frontdesk.hotel_desk()
desk.send("ada", "hi"), desk.languages
assert "babel" not in sys.modules
desk.send("ana", "3/8 - 9/8", language="es")
assert "babel" in sys.modules"""
    subprocess.run([sys.executable, "-c", program], check=True)
