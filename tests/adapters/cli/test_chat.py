import io
import json
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from frontdesk.adapters.cli.main import COMMANDS, main
from frontdesk.adapters.files import sample
from frontdesk.ports import SetupError

AT = "2027-07-15T09:00:00-07:00"
SUITE = "A suite from Aug 3 to Aug 9, under $700 a night, with wifi and parking, any distance"

POLICY = f"--policy {sample('policy.toml')}"


@pytest.fixture
def typed(monkeypatch, capsys, tmp_path):
    """Run a command with these lines as its input, and give what it printed."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("FRONTDESK_DB", raising=False)

    def typed(command, *lines, status=0):
        raw = b"".join((line if isinstance(line, bytes) else line.encode()) + b"\n" for line in lines)
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(raw), "utf-8"))
        assert main(command.split()) == status
        printed = capsys.readouterr()
        return printed.err if status else printed.out

    return typed


def line(text, **more):
    return json.dumps({"text": text, "at": AT, **more})


def replies(printed):
    return [json.loads(one) for one in printed.splitlines()]


@pytest.mark.parametrize(
    ("bad", "cause"),
    [
        ("", "not JSON"),
        ("hello", "not JSON"),
        ("[" * 60_000, "not JSON"),
        ("[]", '"text" is a string'),
        ('{"text": 5}', '"text" is a string'),
        (b'{"text": "caf\xe9"}', "not UTF-8"),
        (line("hi", replyto="x"), "'replyto' is not a key"),
        (line("hi", session=["a"]), "session is a string"),
        (line("hi", at="tomorrow"), '"at" is a time'),
        (line("hi", at="2027-07-15T09:00:00"), "time zone"),
        (line("hi", at="0001-01-01T00:00:00+14:00"), "a year from"),
        (line("x" * 4001), "at most 4,000"),
        (line("x" * 200_000), "at most 65,536"),
    ],
    ids=lambda value: repr(value)[:30],
)
def test_a_bad_line_gets_an_error_line_and_the_run_goes_on(typed, bad, cause):
    _, error, after = replies(typed("chat hotel --jsonl", line("Aug 3-9"), bad, line("max 700")))
    assert error["error"].startswith("Line 2: ") and cause in error["error"]
    assert error["session"] in (None, after["session"])
    assert after["step"] == "room"


def test_awkward_text_is_stored_and_answered(typed):
    lines = ["\ufeff" + line("hi") + "\r", line("a\x00b \ud800"), line("")]
    assert [one["step"] for one in replies(typed("chat hotel --jsonl --db d.sqlite", *lines))] == [
        "dates"
    ] * 3


def test_a_message_id_is_remembered_by_the_next_process(typed):
    command, book = "chat hotel --jsonl --db d.sqlite", line("book 1", id=7)
    first = replies(typed(command, line(SUITE), line("search"), book))[-1]
    assert replies(typed(command, book)) == [first]
    assert first["outcomes"][0]["amount"] == "3288.60"


def test_the_samples_are_dated_from_the_messages_own_time(typed):
    said = ("order TR-1001, ada@example.com", "return both base layers, too small")
    last = replies(typed("chat support --jsonl", *(line(text, at="2031-03-01T10:00:00Z") for text in said)))[
        -1
    ]
    assert last["outcomes"][0]["amount"] == "136.00"


def test_a_conversation_in_the_terminal_can_be_resumed(typed):
    command = "chat hotel --db d.sqlite --session mine --today 2027-07-15"
    typed(command, SUITE, "search")
    printed = typed(command, "x" * 4001, "book 1", "bye", "never read")
    assert printed.index("Alder Creek Inn") < printed.index("you>")
    assert "at most 4,000" in printed and "never read" not in printed and "\033" not in printed
    assert json.loads(typed("export bookings --db d.sqlite --format jsonl"))["hotel"] == "Alder Creek Inn"


def test_the_demo_offers_both_flows_and_its_sample_orders_work_today(typed):
    printed = typed("demo", "what?", "2", "TR-1001 ada@example.com", "return the jacket, too big", "yes")
    assert "1. hotel" in printed and "TR-1005" in printed and "RMA-" in printed
    assert "Reader: the rules, then the local model" in printed


def test_the_demo_goes_on_with_its_rules_where_the_local_model_cannot_be_fetched(typed, monkeypatch):
    def offline(name):
        raise SetupError("model_not_fetched", "It could not be fetched.")

    monkeypatch.setattr("frontdesk.adapters.local._opened", offline)
    printed = typed("demo hotel", "hello")
    assert "Reader: the rules alone. It could not be fetched." in printed and "Hello!" in printed


def test_recover_reports_on_a_database_that_exists(typed):
    assert "d.sqlite" in typed("recover --db d.sqlite", status=1)
    typed("chat hotel --jsonl --db d.sqlite", line("hi"))
    assert json.loads(typed("recover --db d.sqlite --json"))["pending"] == []


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("chat hotell", "hotel, support or module:name"),
        ("chat nowhere:Flow", "cannot be imported"),
        ("chat json:JSONDecoder", "not a Flow"),
        ("chat hotel --hotels missing.csv --tariff missing.toml", "missing.toml"),
        ("chat hotel --model-reads-all", "need a --model"),
    ],
)
def test_a_mistake_on_the_command_line_is_named(typed, command, cause):
    assert cause in typed(command, status=1)


@pytest.mark.parametrize("command", ["--version", *(f"{name} --help" for name in COMMANDS)])
def test_every_command_has_help(command, capsys):
    with pytest.raises(SystemExit) as leaving:
        main(command.split())
    assert leaving.value.code == 0 and "frontdesk" in capsys.readouterr().out


def test_each_reply_is_flushed_and_ctrl_c_leaves_cleanly():
    command = [Path(sys.executable).with_name("frontdesk"), "chat", "hotel", "--jsonl"]
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    # A background job inherits an ignored SIGINT.
    with subprocess.Popen(
        command, **pipes, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)
    ) as chat:
        chat.stdin.write(b'{"text": "hi"}\n')
        chat.stdin.flush()
        assert json.loads(chat.stdout.readline())["step"] == "dates"
        chat.send_signal(signal.SIGINT)
        assert (chat.wait(30), chat.stderr.read().strip()) == (130, b"")


def test_a_shop_that_pushes_its_orders_keeps_the_samples_out(typed):
    verify = line("order TR-1001, ada@example.com")
    assert replies(typed(f"chat support --jsonl --db own.sqlite {POLICY}", verify))[0]["step"] == "verify"
    Path("mine.json").write_text(sample("orders.json").read_text())
    typed("orders load mine.json --db own.sqlite")
    assert replies(typed(f"chat support --jsonl --db own.sqlite {POLICY}", verify))[0]["step"] == "triage"


def test_the_samples_are_never_mixed_with_a_shops_orders(typed):
    Path("mine.json").write_text(sample("orders.json").read_text().replace("TR-", "MY-"))
    verify = line("order TR-1001, ada@example.com")
    typed("chat support --jsonl --db tried.sqlite", verify)
    assert "holds the sample orders" in typed(
        f"chat support --jsonl --db tried.sqlite --orders mine.json {POLICY}", status=1
    )
    typed(f"chat support --jsonl --db mine.sqlite --orders mine.json {POLICY}")
    assert replies(typed(f"chat support --jsonl --db mine.sqlite {POLICY}", verify))[0]["step"] == "verify"


def test_an_older_export_cannot_make_the_desk_forget_a_refund(typed, caplog):
    monday = json.loads(sample("orders.json").read_text())[:1]
    tuesday = json.loads(json.dumps(monday))
    tuesday[0]["lines"][1]["returned"] = 2
    tuesday[0]["payments"].append(tuesday[0]["payments"][0] | {"id": "R1", "kind": "refund", "amount": "136"})
    for name, orders in (("tuesday", tuesday), ("monday", monday)):
        Path(f"{name}.json").write_text(json.dumps(orders))
        asked = line("Order TR-1001, ada@example.com. Return both base layers, too small", session=name)
        (reply,) = replies(typed(f"chat support --jsonl --db d.sqlite --orders {name}.json {POLICY}", asked))
        assert "already been returned" in reply["text"]
    assert "this export is older" in caplog.text


def test_a_data_file_given_twice_is_refused(capsys):
    with pytest.raises(SystemExit):
        main(["chat", "support", "--orders", "a.json", "--orders", "b.json"])
    assert "--orders takes one file" in capsys.readouterr().err


@pytest.mark.parametrize("name", ["out.csv", "out.jsonl"])
def test_an_export_replaces_only_an_earlier_export(typed, name):
    typed("chat hotel --jsonl --db d.sqlite", line(SUITE), line("search"), line("book 1"))
    for _ in range(2):
        typed(f"export bookings --db d.sqlite -o {name}")
    Path(name).write_text("name,base_rate")
    assert "not written over" in typed(f"export bookings --db d.sqlite -o {name}", status=1)
    assert "is not" in typed("export bookings --db d.sqlite -o out.xlsx", status=1)


def test_a_line_signs_a_customer_in_and_mail_goes_to_a_folder(typed):
    sign_in = json.dumps({"signed_in": "ada@example.com", "session": "host", "at": AT})
    lines = (
        sign_in,
        '{"signed_in": 5}',
        line("hi", signed_in="a@b.c"),
        line("send a code to ben@example.com"),
    )
    ada, bad, both, ben = replies(typed("chat support --jsonl --mail out", *lines))
    assert "TR-1001" in ada["text"]
    assert (bad["code"], both["code"], ben["step"]) == ("bad_email", "bad_line", "code")
    assert len(list(Path("out").glob("*.eml"))) == 1
    assert replies(typed("chat hotel --jsonl", sign_in))[0]["code"] == "no_orders"


def test_a_chat_can_begin_signed_in(typed):
    printed = typed("chat support --signed-in fay@example.com --jsonl", '{"text": "cancel the flask"}')
    assert [reply["state"]["amount"] for reply in replies(printed)] == ["32.00"]
    assert "cannot sign a customer in" in typed("chat hotel --signed-in fay@example.com", status=1)
    assert "such as ada@example.com" in typed("chat support --signed-in fay", status=1)
