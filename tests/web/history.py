"""Gives a rehearsed home a long past, by copying its own rows with bulk SQL."""

from sqlalchemy import func, select

from greenroom.app.installed import all_tables

_OPEN = "('waiting', 'approved', 'sending', 'verifying')"
_TIMES = {
    "actions": ("created_at", "updated_at"),
    "activity": ("at",),
    "ledger": ("at",),
    "moods": ("at",),
    "sessions": ("started_at", "ended_at"),
}
_REFERENCES = {"action_id": "actions", "parent_id": "actions", "session_id": "sessions"}
_CHANGES = {"once_key": "once_key || '/' || back", "state": f"CASE WHEN state IN {_OPEN} THEN 'expired' ELSE state END"}
PAGES = (
    "/",
    "/activity",
    "/activity/1",
    "/activity?before=1000",
    "/activity?state=failed",
    "/activity?state=published&character=nobody",
    "/activity?character=wren&tool=x_like",
    "/activity?q=lantern",
    "/activity?q=nowhere",
    "/activity?q=été",
    "/characters",
    "/characters/wren",
    "/characters/wren/progress",
    "/characters/wren/memory",
    "/characters/wren/memory?q=backup",
    "/charts?period=day",
    "/charts?period=week",
    "/charts?period=month&character=wren",
    "/charts?period=quarter",
    "/docs",
    "/api/pulse",
    "/api/status",
    "/api/approvals",
    "/api/journal",
    "/metrics",
)


def lengthen(theatre, entries, entries_a_day):
    """The copies come first, in id and in time, so that the rehearsed rows stay the newest."""
    tables = all_tables().tables
    with theatre.runtime.database.writing() as tx:
        sizes = {name: tx.scalar(select(func.max(tables[name].c.id))) or 0 for name in _TIMES}
        copies = entries // sizes["actions"]
        seconds = sizes["actions"] / entries_a_day * 86400
        for name, times in _TIMES.items():
            ids = {column: _REFERENCES[column] for column in _REFERENCES if column in tables[name].c} | {"id": name}
            moved = ", ".join(f"{column} = {column} + {sizes[table] * copies}" for column, table in ids.items())
            tx.exec_driver_sql(f"UPDATE {name} SET {moved}")
            tx.exec_driver_sql(f"CREATE TEMP TABLE original AS SELECT * FROM {name}")
            values = {column.name: column.name for column in tables[name].c}
            values |= {column: f"{column} - {sizes[table]} * back" for column, table in ids.items()}
            values |= {column: f"{column} - {seconds} * back" for column in times}
            values |= {column: change for column, change in _CHANGES.items() if column in values}
            tx.exec_driver_sql(
                f"WITH RECURSIVE copy(back) AS (SELECT {copies} UNION ALL SELECT back - 1 FROM copy WHERE back > 1) "
                f"INSERT INTO {name} ({', '.join(values)}) "
                f"SELECT {', '.join(values.values())} FROM copy CROSS JOIN original"
            )
            tx.exec_driver_sql("DROP TABLE original")
        return tx.scalar(select(func.count()).select_from(tables["actions"]))
