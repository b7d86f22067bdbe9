"""PostgreSQL triggers that stop a scoped write from changing a row whose owner it has not locked.

They are made from the tables as they stand after a migration. A table with no known owner needs the whole home.
"""

from collections.abc import Iterable

from sqlalchemy import Connection, inspect

from greenroom.store.scopes import OWNER_PATTERN

SETTING = "greenroom.scope"
REFUSED = "GR001"
_OWNER_COLUMNS = ("character", "account", "owner")
_NAMED_BY = {"characters": ["id"], "accounts": ["id"], "units": ["name"]}
_INDEXES = ("sketches", "derivations")
"""Anybody may add to these. A row only points to another, which is guarded and written along with it."""
_ONLY_COLUMNS = {"units": " OF name, due_at, epoch, why, problem"}
"""Renewing a lease is one statement that depends on nothing else, so it need not wait for the unit's owner."""
_REFUSE = f"""
CREATE FUNCTION refuse_out_of_scope() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
    RAISE SQLSTATE '{REFUSED}' USING MESSAGE = 'a write to ' || TG_TABLE_NAME || ' is outside its scope',
        HINT = 'This is no fault. Greenroom makes it again, with the whole home locked.';
END $$"""


def as_setting(owners: Iterable[str]) -> str:
    return "".join(f"/{owner}/" for owner in owners)


def remove_guards(tx: Connection) -> None:
    """They would keep a migration from changing the columns that they read."""
    tx.exec_driver_sql("DROP FUNCTION IF EXISTS refuse_out_of_scope CASCADE")


def add_guards(tx: Connection) -> None:
    scope, statements = f"current_setting('{SETTING}', true)", [_REFUSE]
    for (_, table), columns in inspect(tx).get_multi_columns().items():
        owners = _NAMED_BY.get(table) or [each["name"] for each in columns if each["name"] in _OWNER_COLUMNS]
        for row, event in ({"OLD": "DELETE"} | ({} if table in _INDEXES else {"NEW": "INSERT"})).items():
            names = (f"""'/' || substring({row}."{column}" FROM '{OWNER_PATTERN}') || '/'""" for column in owners)
            is_foreign = " OR ".join(f"strpos({scope}, {name}) = 0" for name in names) or "true"
            statements.append(
                f'CREATE TRIGGER guard_{row} BEFORE {event} OR UPDATE{_ONLY_COLUMNS.get(table, "")} ON "{table}" '
                f"FOR EACH ROW WHEN ({scope} <> '' AND ({is_foreign})) EXECUTE FUNCTION refuse_out_of_scope()"
            )
    tx.exec_driver_sql(";".join(statements))
