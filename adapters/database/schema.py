"""The tables, and bringing a database up to them.

A released migration is never edited: add another. Statements are parted by an empty line.
"""

from frontdesk.adapters.database.facts import fact, set_fact
from frontdesk.adapters.database.order_emails import index_emails, stored_orders
from frontdesk.adapters.database.payouts import record_earlier_refunds
from frontdesk.adapters.database.products import note_currencies
from frontdesk.adapters.database.sql import Backend, Sql
from frontdesk.adapters.database.tickets import index_tickets
from frontdesk.ports.errors import StoreError

# A turn writes one session, one exchange and one index entry. Any further index on those costs every turn.
_FIRST = """
    CREATE TABLE desk_facts (name TEXT PRIMARY KEY, value TEXT)

    CREATE TABLE desk_sessions (
        flow TEXT NOT NULL, session TEXT NOT NULL, incarnation TEXT NOT NULL, version BIGINT NOT NULL,
        data TEXT NOT NULL, at BIGINT NOT NULL, pending INTEGER NOT NULL, PRIMARY KEY (flow, session))

    CREATE INDEX desk_sessions_pending ON desk_sessions (flow) WHERE pending = 1

    CREATE TABLE desk_exchanges (
        seq {serial}, flow TEXT NOT NULL, session TEXT NOT NULL, version BIGINT NOT NULL, message_id TEXT,
        at BIGINT NOT NULL, text TEXT NOT NULL, reply TEXT NOT NULL)

    CREATE INDEX desk_exchanges_session ON desk_exchanges (flow, session, message_id)

    CREATE TABLE desk_trail (
        seq {serial}, id TEXT NOT NULL UNIQUE, at BIGINT NOT NULL, event TEXT NOT NULL,
        subject TEXT NOT NULL, detail TEXT NOT NULL, flow TEXT, session TEXT)

    CREATE INDEX desk_trail_subject ON desk_trail (subject)

    CREATE INDEX desk_trail_session ON desk_trail (flow, session)

    {trail_only_grows}

    CREATE TABLE desk_outbox (
        id TEXT PRIMARY KEY, entry TEXT NOT NULL, attempts INTEGER NOT NULL, due BIGINT, error TEXT)

    CREATE TABLE desk_answers (
        key TEXT NOT NULL, action TEXT NOT NULL, answer TEXT NOT NULL, PRIMARY KEY (key, action))

    CREATE TABLE desk_bookings (seq {serial}, id TEXT NOT NULL UNIQUE, at BIGINT NOT NULL, body TEXT NOT NULL)

    CREATE TABLE desk_nights (
        night INTEGER NOT NULL, hotel TEXT NOT NULL, pool TEXT NOT NULL, taken INTEGER NOT NULL,
        PRIMARY KEY (night, hotel, pool))

    CREATE TABLE desk_orders (order_key TEXT PRIMARY KEY, body TEXT NOT NULL)

    CREATE TABLE desk_returns (
        seq {serial}, id TEXT NOT NULL UNIQUE, order_key TEXT NOT NULL, status TEXT NOT NULL,
        baseline TEXT NOT NULL, body TEXT NOT NULL)

    CREATE INDEX desk_returns_order ON desk_returns (order_key)

    CREATE INDEX desk_returns_status ON desk_returns (status)

    CREATE TABLE desk_tickets (
        seq {serial}, id TEXT NOT NULL UNIQUE, open_topic TEXT UNIQUE, body TEXT NOT NULL)

    CREATE TABLE desk_lockouts (subject TEXT PRIMARY KEY, failures INTEGER NOT NULL, ends BIGINT NOT NULL)

    CREATE TABLE desk_attempts (key TEXT PRIMARY KEY, allowed INTEGER NOT NULL, ends BIGINT NOT NULL)
"""
_SECOND = """
    CREATE TABLE desk_amendments (
        seq {serial}, id TEXT NOT NULL UNIQUE, order_key TEXT NOT NULL, status TEXT NOT NULL,
        body TEXT NOT NULL)

    CREATE INDEX desk_amendments_order ON desk_amendments (order_key)

    CREATE INDEX desk_amendments_status ON desk_amendments (status)

    CREATE TABLE desk_products (
        sku TEXT PRIMARY KEY, place INTEGER NOT NULL, product TEXT NOT NULL, stock BIGINT NOT NULL,
        body TEXT NOT NULL)

    CREATE INDEX desk_products_product ON desk_products (product)

    CREATE TABLE desk_stock_holds (
        sku TEXT NOT NULL, amendment TEXT NOT NULL, units BIGINT NOT NULL, completed INTEGER NOT NULL,
        yields_to TEXT, PRIMARY KEY (sku, amendment))

    CREATE INDEX desk_stock_holds_amendment ON desk_stock_holds (amendment)

    CREATE TABLE desk_payouts (
        seq {serial}, id TEXT NOT NULL UNIQUE, order_key TEXT NOT NULL, status TEXT NOT NULL, due BIGINT,
        body TEXT NOT NULL)

    CREATE INDEX desk_payouts_order ON desk_payouts (order_key)

    CREATE INDEX desk_payouts_status ON desk_payouts (status, seq)

    CREATE INDEX desk_payouts_due ON desk_payouts (status, due) WHERE due IS NOT NULL

    CREATE TABLE desk_staff (name TEXT PRIMARY KEY, hash TEXT NOT NULL, added BIGINT NOT NULL)

    CREATE TABLE desk_staff_sessions (token TEXT PRIMARY KEY, name TEXT NOT NULL, ends BIGINT NOT NULL)

    CREATE INDEX desk_returns_queue ON desk_returns (status, seq)

    CREATE INDEX desk_trail_time ON desk_trail (at, event)

    CREATE TABLE desk_order_emails (order_key TEXT PRIMARY KEY, email TEXT NOT NULL, placed TEXT NOT NULL)

    CREATE INDEX desk_order_emails_email ON desk_order_emails (email, placed)

    CREATE TABLE desk_mail (
        key TEXT PRIMARY KEY, mail TEXT, has_code INTEGER NOT NULL, code TEXT, attempts INTEGER NOT NULL,
        due BIGINT, at BIGINT NOT NULL)

    CREATE INDEX desk_mail_due ON desk_mail (due) WHERE due IS NOT NULL

    ALTER TABLE desk_sessions ADD COLUMN person_since BIGINT

    ALTER TABLE desk_sessions ADD COLUMN unread_since BIGINT

    CREATE INDEX desk_sessions_person ON desk_sessions (flow, person_since, session)
        WHERE person_since IS NOT NULL

    CREATE INDEX desk_sessions_unread ON desk_sessions (flow, unread_since) WHERE unread_since IS NOT NULL

    ALTER TABLE desk_outbox ADD COLUMN seq BIGINT

    UPDATE desk_outbox SET seq = (SELECT t.seq FROM desk_trail t WHERE t.id = desk_outbox.entry)

    CREATE INDEX desk_outbox_due ON desk_outbox (due, seq)

    CREATE TABLE desk_ticket_notes (
        flow TEXT NOT NULL, session TEXT NOT NULL, ticket TEXT NOT NULL, at BIGINT NOT NULL,
        conversation TEXT NOT NULL, contact TEXT, PRIMARY KEY (flow, session, ticket))

    CREATE INDEX desk_ticket_notes_ticket ON desk_ticket_notes (ticket)
"""
_THIRD = """
    {key_table}

    CREATE TABLE desk_erased_orders (order_key TEXT PRIMARY KEY)

    UPDATE desk_facts SET value = LOWER(REPLACE(value, 'Payments', ''))
        WHERE name = 'payments' AND value IN ('StripePayments', 'ShopifyPayments')
"""
_FOURTH = """
    CREATE TABLE desk_bills (
        amendment TEXT PRIMARY KEY, order_key TEXT NOT NULL, due BIGINT NOT NULL, since BIGINT)

    CREATE INDEX desk_bills_due ON desk_bills (due)

    CREATE INDEX desk_bills_order ON desk_bills (order_key)

    INSERT INTO desk_bills (amendment, order_key, due)
        SELECT id, order_key, 0 FROM desk_amendments WHERE status = 'due'

    CREATE TABLE desk_notices (
        subject TEXT PRIMARY KEY, kind TEXT NOT NULL, account TEXT NOT NULL, language TEXT, mailed TEXT,
        moves BIGINT NOT NULL, waits INTEGER NOT NULL, at BIGINT NOT NULL)

    CREATE INDEX desk_notices_waiting ON desk_notices (at) WHERE waits > 0

    CREATE INDEX desk_notices_account ON desk_notices (account)

    CREATE TABLE desk_shop_writes (
        seq {serial}, subject TEXT NOT NULL, order_key TEXT NOT NULL, since BIGINT, due BIGINT NOT NULL)

    ALTER TABLE desk_staff ADD COLUMN role TEXT NOT NULL DEFAULT 'manager'

    ALTER TABLE desk_tickets ADD COLUMN order_key TEXT

    CREATE INDEX desk_tickets_order ON desk_tickets (order_key)

    CREATE INDEX desk_tickets_queue ON desk_tickets (seq)
        WHERE open_topic IS NOT NULL AND body NOT LIKE '%"kind":"failed_payment"%'

    CREATE INDEX desk_amendments_to_confirm ON desk_amendments (seq) WHERE status = 'in_review'

    CREATE INDEX desk_amendments_under_way ON desk_amendments (seq) WHERE status IN ('due', 'authorised')

    CREATE INDEX desk_sessions_reference ON desk_sessions (incarnation)
"""
MIGRATIONS = (_FIRST, _SECOND, _THIRD, _FOURTH)


def migrate(backend: Backend, *, create: bool) -> None:
    """All or nothing. A database that is up to date is only read."""
    with backend.read() as sql:
        version = _version(backend, sql)
    if not version and not create:
        raise StoreError("no_database", f"The database {backend.name} holds nothing of frontdesk's.")
    backend.prepare()
    if version == len(MIGRATIONS):
        return
    with backend.write("schema") as sql:
        for migration in MIGRATIONS[_version(backend, sql) :]:  # another process may have got here first
            for statement in migration.format_map(backend.dialect).split("\n\n"):
                if statement.strip():
                    sql.run(statement)
        if version:
            _fill_in(sql, version)
        set_fact(sql, "schema", str(len(MIGRATIONS)))


def _fill_in(sql: Sql, version: int) -> None:
    """What an earlier format did not keep, worked out from what it did."""
    for rows in stored_orders(sql):
        note_currencies(sql, (body for _, body in rows))
        index_emails(sql, rows if version == 1 else ())
    if version == 1:
        record_earlier_refunds(sql)
    index_tickets(sql)


def _version(backend: Backend, sql: Sql) -> int:
    version = int(fact(sql, "schema") or 0) if sql.row(backend.dialect["has_table"], "desk_facts") else 0
    if version > len(MIGRATIONS):
        raise StoreError(
            "newer_database",
            f"The database {backend.name} has format {version}, and this frontdesk knows formats up to "
            f"{len(MIGRATIONS)}. Upgrade frontdesk. Nothing was changed.",
        )
    return version
