from sqlalchemy import JSON, BigInteger, Boolean, Column, Double, Index, Integer, Table, Text, UniqueConstraint, false

from greenroom.store.packing import Packed
from greenroom.store.tables.base import Id, id_column, label_columns, metadata

OptionalJSON = JSON(none_as_null=True)

accounts = Table(
    "accounts",
    metadata,
    Column("id", Text, primary_key=True),
    Column("service", Text, nullable=False),
    Column("fingerprint", Text, nullable=False),
    Column("standing", OptionalJSON),
    Column("check_at", Double, nullable=False, default=0),
    Column("problem", Text),
    Column("frozen", Text),
    Column("strikes", Integer, nullable=False, default=0),
    Column("handle", Text, index=True),
    Column("writes", Integer, nullable=False, server_default="0"),
)

holds = Table(
    "holds",
    metadata,
    Column("account", Text, primary_key=True),
    Column("limit_class", Text, primary_key=True),
    Column("until", Double, nullable=False),
    Column("reason", Text, nullable=False),
)

sends = Table(
    "sends",
    metadata,
    id_column(),
    Column("account", Text, nullable=False),
    Column("limit_class", Text, nullable=False),
    Column("at", Double, nullable=False),
    Index(None, "account", "limit_class", "at"),
)

actions = Table(
    "actions",
    metadata,
    id_column(),
    Column("character", Text, nullable=False),
    Column("account", Text),
    Column("tool", Text, nullable=False),
    Column("state", Text, nullable=False),
    Column("revision", Integer, nullable=False, default=1),
    Column("reason", Text, nullable=False, default=""),
    Column("arguments", JSON, nullable=False),
    Column("original", OptionalJSON),
    Column("summary", Text, nullable=False, default=""),
    Column("image", Text),
    Column("refs", JSON, nullable=False),
    Column("subject_key", Text, nullable=False, index=True),
    Column("kind", Text, nullable=False),
    Column("thread", Text, index=True),
    Column("author", Text),
    Column("limit_class", Text),
    Column("once_key", Text),
    *label_columns(),
    Column("created_at", Double, nullable=False),
    Column("updated_at", Double, nullable=False),
    Column("auto_at", Double),
    Column("expires_at", Double),
    Column("sent_at", Double),
    Column("deadline", Double),
    Column("attempts", Integer, nullable=False, default=0),
    Column("remote_id", Text),
    Column("url", Text),
    Column("challenge", OptionalJSON),
    Column("progress", JSON, nullable=False, default=dict),
    Column("result", OptionalJSON),
    Column("parent_id", Id, index=True),
    Column("session_id", Id, index=True),
    Column("trace_id", Id),
    Column("setbacks", Integer, nullable=False, server_default="0"),
    Column("retry_at", Double),
    Column("decision", OptionalJSON),
    Column("editing_until", Double),
    Column("clearance", Text),
    Column("decided_by", Text),
    Column("dismissed", Boolean, nullable=False, server_default=false()),
    Column("pictures", JSON, nullable=False, server_default="[]"),
    Column("send_at", Double, info={"by_calendar": True}),  # it stays when the clock is set back
    Column("advises", Boolean, nullable=False, server_default=false()),
    Column("takes", JSON, nullable=False, server_default="[]"),
    Column("background", Packed),
    Column("subject", Packed),  # NULL where it is the parent's
    UniqueConstraint("account", "once_key"),
    Index(None, "account", "state", "created_at"),
    Index(None, "account", "created_at"),
    Index(None, "account", "tool", "created_at"),
    Index(None, "account", "author", "created_at"),
    Index(None, "character", "id"),
    Index(None, "state", "id"),
    Index(None, "created_at", "character", "state"),
)

sketches = Table(
    "sketches",
    metadata,
    Column("hash", BigInteger, primary_key=True, autoincrement=False),
    Column("action_id", Id, primary_key=True, autoincrement=False),
    sqlite_with_rowid=False,
)

activity = Table(
    "activity",
    metadata,
    id_column(),
    Column("at", Double, nullable=False),
    Column("character", Text, nullable=False),
    Column("kind", Text, nullable=False),
    Column("action_id", Id, index=True),
    Column("message", Text, nullable=False),
)

# A derivation leads to a model call, and from there to the actions that came of it.
Index(None, actions.c.trace_id)
