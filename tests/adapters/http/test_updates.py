"""The route that a page polls for the staff's messages."""

from examples.appointments import Moves
from frontdesk import Desk
from frontdesk.adapters.http import Limits
from tests.adapters.http.service import SESSIONS, problem, serving


def test_a_client_is_given_each_staff_turn_once_and_never_the_staffs_account():
    desk = Desk(Moves())
    client = serving(desk)
    path = client.start()
    session = path.rpartition("/")[2]
    desk.takeover.join(session, by="ana@shop", name="Ana")
    desk.takeover.write(session, "Hello", by="ana@shop")
    for _ in range(2):
        reply = client.say(path, "Monday", key="k").json()
        assert (reply["text"], reply["person"]) == ("", "Ana")
    new = client.get(f"{path}/updates")
    assert [turn["event"] for turn in new.json()["turns"]] == ["joined", "written"]
    assert client.get(f"{path}/updates", params={"after": new.json()["version"]}).json()["turns"] == []
    past = client.get(f"{path}/transcript")
    assert [turn["source"] for turn in past.json()["turns"]] == ["staff", "staff", "text"]
    assert "ana@shop" not in new.text + past.text


def test_bad_polls_are_refused_and_polls_do_not_use_up_the_rate_of_messages():
    client = serving(limits=Limits(session_per_minute=2))
    path = client.start()
    assert problem(client.get(f"{SESSIONS}/web_{'0' * 48}/updates")) == (404, "unknown_session")
    for after in ("-1", "9" * 5000):
        assert problem(client.get(f"{path}/updates?after={after}")) == (400, "bad_version")
    assert problem(client.get(f"{path}/updates")) == (429, "too_many_requests")
    assert client.say(path, "Monday").status_code == 200
