"""Single values that the whole database shares, such as its format."""

from frontdesk.adapters.database.sql import Sql


def fact(sql: Sql, name: str) -> str | None:
    value: str | None = sql.value("SELECT value FROM desk_facts WHERE name = ?", name)
    return value


def set_fact(sql: Sql, name: str, value: str | None) -> None:
    sql.run(
        "INSERT INTO desk_facts VALUES (?, ?) ON CONFLICT (name) DO UPDATE SET value = excluded.value",
        name,
        value,
    )
