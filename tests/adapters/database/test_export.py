"""An export takes short cuts, and must say just what the staff's lists say."""

from types import SimpleNamespace

import pytest
from attrs import evolve

from frontdesk import Database
from frontdesk.adapters.cli.main import main
from frontdesk.adapters.database import export
from frontdesk.adapters.database.views import staff_view
from frontdesk.domain import Payment
from frontdesk.domain.amendments import Amendment
from frontdesk.domain.payout_life import GatewayRefund
from frontdesk.domain.return_life import Return
from frontdesk.ports.codec import dumps
from frontdesk.ports.tickets import Ticket
from tests.adapters.database.shop import ORDER, open_return
from tests.databases import restore
from tests.domain.builders import usd

(LINE,) = ORDER.lines


def assert_as_listed(db):
    held_up, staff = db.payments.held_up(), db.staff
    for kind, records in ((Return, staff.returns), (Amendment, staff.amendments), (Ticket, staff.tickets)):
        assert list(export.exported(db._backend, kind)) == [staff_view(it, held_up) for it in records()]
    # Both are rendered from the stored form, so only the record itself can show that form misread.
    for shown, ours in zip(export.exported(db._backend, Return), staff.returns(), strict=True):
        figures = (ours.total, ours.bonus, ours.shipping, ours.deduction)
        assert [shown[name] for name in ("amount", "bonus", "shipping", "deduction")] == [
            None if figure is None else str(figure.amount) for figure in figures
        ]
        assert shown["payouts"] == [
            {"charge": it.charge, "method": it.method, "amount": str(it.amount.amount)} for it in ours.payouts
        ]


def flags(db):
    return [shown["unmatched"] for shown in export.exported(db._backend, Return)]


@pytest.mark.parametrize(
    "change",
    [
        {"payments": (*ORDER.payments, Payment("R1", "refund", usd(20), "gift card"))},
        {"lines": [evolve(LINE, returned=1)]},
        {"lines": [evolve(LINE, id="L7", name="Another", unit_price=usd(3))]},
    ],
    ids=["a refund", "a returned unit", "a line that has gone"],
)
def test_a_return_that_a_later_export_may_count_is_marked(database, change):
    open_return(database, 1)
    assert flags(database) == [False]
    database.orders.load([evolve(ORDER, **change)])
    assert flags(database) == [True]
    assert_as_listed(database)


def test_a_rejected_return_that_the_shop_names_is_marked(database):
    rma = open_return(database, 1, review_reasons=["too_small"]).id
    database.staff.reject(rma)
    database.orders.load([evolve(ORDER, lines=[evolve(LINE, return_ids=(rma,))])])
    assert flags(database) == [True]


def test_a_refund_that_only_the_gateway_knows_is_marked(database):
    open_return(database, 1)
    payout = database.staff.payouts()[0]
    seen = evolve(payout, other_refunds=(GatewayRefund("re_9", payout.charge, usd(5), "paid"),))
    with database.transaction() as sql:
        sql.run("UPDATE desk_payouts SET body = ? WHERE id = ?", dumps(seen), payout.id)
    assert flags(database) == [True]


def test_batches_join_up_and_an_untouched_order_is_not_reconciled(database, monkeypatch):
    monkeypatch.setattr(export, "_BATCH", 2)
    monkeypatch.setattr(export, "returns_where", None)
    for key in "abc":
        open_return(database, 1, key)
    assert flags(database) == [False] * 3
    assert_as_listed(database)


def test_a_refund_that_is_made_during_an_export_does_not_read_as_paid(database, monkeypatch):
    monkeypatch.setattr(export, "_BATCH", 1)
    open_return(database, 1)
    views = export.exported(database._backend, Return)
    assert next(views)["held_up"] is None
    database.payments.connect(SimpleNamespace(send=print, look_up=print))
    open_return(database, 1, "later")
    assert [(it["status"], it["held_up"]) for it in views] == [("refunded", "payment_pending")]


@pytest.mark.parametrize(
    ("fixture", "version"),
    [
        ("format-2.sql", 2),
        ("sessions-format-1.sql", 1),
        ("adapters/database/format-1.sql", 1),
        ("adapters/database/format-1-cuts.sql", 1),
    ],
)
def test_what_a_release_stored_is_exported_as_it_is_listed(tmp_path, fixture, version):
    restore(url := str(tmp_path / "old.db"), fixture, version)
    with Database(url) as db:
        assert flags(db)
        assert_as_listed(db)


def test_an_export_that_fails_midway_leaves_the_earlier_file(tmp_path, monkeypatch):
    def failing(*_):
        yield from real(*_)
        raise OSError("The disk has gone.")

    with Database(tmp_path / "desk.db") as db:
        open_return(db)
    real, output = export.exported, tmp_path / "out.csv"
    command = ["export", "refunds", "--db", str(tmp_path / "desk.db"), "-o", str(output)]
    assert main(command) == 0
    earlier = output.read_bytes()
    with Database(tmp_path / "desk.db") as db:
        open_return(db, 1, "another")
    monkeypatch.setattr("frontdesk.adapters.cli.export.exported", failing)
    assert (main(command), output.read_bytes()) == (1, earlier)
