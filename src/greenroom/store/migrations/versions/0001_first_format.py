"""The first format."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None

ID = sa.BigInteger().with_variant(sa.Integer(), "sqlite")


def upgrade() -> None:
    op.create_table(
        "accounts",
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("service", sa.Text(), nullable=False),
        sa.Column("fingerprint", sa.Text(), nullable=False),
        sa.Column("standing", sa.JSON(none_as_null=True), nullable=True),
        sa.Column("check_at", sa.Double(), nullable=False),
        sa.Column("problem", sa.Text(), nullable=True),
        sa.Column("frozen", sa.Text(), nullable=True),
        sa.Column("strikes", sa.Integer(), nullable=False),
        sa.Column("handle", sa.Text(), nullable=True),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_accounts")),
    )
    op.create_index(op.f("ix_accounts_handle"), "accounts", ["handle"], unique=False)
    op.create_table(
        "actions",
        sa.Column("id", ID, nullable=False),
        sa.Column("character", sa.Text(), nullable=False),
        sa.Column("account", sa.Text(), nullable=True),
        sa.Column("tool", sa.Text(), nullable=False),
        sa.Column("state", sa.Text(), nullable=False),
        sa.Column("revision", sa.Integer(), nullable=False),
        sa.Column("reason", sa.Text(), nullable=False),
        sa.Column("arguments", sa.JSON(), nullable=False),
        sa.Column("original", sa.JSON(none_as_null=True), nullable=True),
        sa.Column("summary", sa.Text(), nullable=False),
        sa.Column("image", sa.Text(), nullable=True),
        sa.Column("refs", sa.JSON(), nullable=False),
        sa.Column("subject", sa.JSON(), nullable=False),
        sa.Column("subject_key", sa.Text(), nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("thread", sa.Text(), nullable=True),
        sa.Column("author", sa.Text(), nullable=True),
        sa.Column("limit_class", sa.Text(), nullable=True),
        sa.Column("once_key", sa.Text(), nullable=True),
        sa.Column("background", sa.JSON(), nullable=False),
        sa.Column("trust", sa.Text(), nullable=False),
        sa.Column("audience", sa.Text(), nullable=False),
        sa.Column("created_at", sa.Double(), nullable=False),
        sa.Column("updated_at", sa.Double(), nullable=False),
        sa.Column("auto_at", sa.Double(), nullable=True),
        sa.Column("expires_at", sa.Double(), nullable=True),
        sa.Column("sent_at", sa.Double(), nullable=True),
        sa.Column("deadline", sa.Double(), nullable=True),
        sa.Column("attempts", sa.Integer(), nullable=False),
        sa.Column("remote_id", sa.Text(), nullable=True),
        sa.Column("url", sa.Text(), nullable=True),
        sa.Column("challenge", sa.JSON(none_as_null=True), nullable=True),
        sa.Column("progress", sa.JSON(), nullable=False),
        sa.Column("result", sa.JSON(none_as_null=True), nullable=True),
        sa.Column("parent_id", ID, nullable=True),
        sa.Column("session_id", ID, nullable=True),
        sa.Column("trace_id", ID, nullable=True),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_actions")),
        sa.UniqueConstraint("account", "once_key", name=op.f("uq_actions_account_once_key")),
    )
    op.create_index(op.f("ix_actions_account_created_at"), "actions", ["account", "created_at"], unique=False)
    op.create_index(
        op.f("ix_actions_account_state_created_at"), "actions", ["account", "state", "created_at"], unique=False
    )
    op.create_index(
        op.f("ix_actions_account_tool_created_at"), "actions", ["account", "tool", "created_at"], unique=False
    )
    op.create_index(
        op.f("ix_actions_account_author_created_at"), "actions", ["account", "author", "created_at"], unique=False
    )
    op.create_index(op.f("ix_actions_character_id"), "actions", ["character", "id"], unique=False)
    op.create_index(
        op.f("ix_actions_created_at_character_state"), "actions", ["created_at", "character", "state"], unique=False
    )
    op.create_index(op.f("ix_actions_parent_id"), "actions", ["parent_id"], unique=False)
    op.create_index(op.f("ix_actions_session_id"), "actions", ["session_id"], unique=False)
    op.create_index(op.f("ix_actions_state_id"), "actions", ["state", "id"], unique=False)
    op.create_index(op.f("ix_actions_subject_key"), "actions", ["subject_key"], unique=False)
    op.create_index(op.f("ix_actions_thread"), "actions", ["thread"], unique=False)
    op.create_table(
        "activity",
        sa.Column("id", ID, nullable=False),
        sa.Column("at", sa.Double(), nullable=False),
        sa.Column("character", sa.Text(), nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("action_id", ID, nullable=True),
        sa.Column("message", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_activity")),
    )
    op.create_index(op.f("ix_activity_action_id"), "activity", ["action_id"], unique=False)
    op.create_table(
        "backstage_lines",
        sa.Column("id", ID, nullable=False),
        sa.Column("conversation", sa.Text(), nullable=False),
        sa.Column("turn", sa.Integer(), nullable=False),
        sa.Column("at", sa.Double(), nullable=False),
        sa.Column("speaker", sa.Text(), nullable=False),
        sa.Column("listener", sa.Text(), nullable=False),
        sa.Column("text", sa.Text(), nullable=False),
        sa.Column("feeling", sa.Text(), nullable=False),
        sa.Column("trust", sa.Text(), nullable=False),
        sa.Column("audience", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_backstage_lines")),
    )
    op.create_index(op.f("ix_backstage_lines_listener"), "backstage_lines", ["listener"], unique=False)
    op.create_index(op.f("ix_backstage_lines_speaker"), "backstage_lines", ["speaker"], unique=False)
    op.create_table(
        "badges",
        sa.Column("character", sa.Text(), nullable=False),
        sa.Column("badge", sa.Text(), nullable=False),
        sa.Column("at", sa.Double(), nullable=False),
        sa.PrimaryKeyConstraint("character", "badge", name=op.f("pk_badges")),
    )
    op.create_table(
        "characters",
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("paused", sa.Boolean(), nullable=False),
        sa.Column("next_session_at", sa.Double(), nullable=False),
        sa.Column("rest_until", sa.Double(), nullable=False),
        sa.Column("rest_reason", sa.Text(), nullable=True),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_characters")),
    )
    op.create_table(
        "corrections",
        sa.Column("action_id", ID, autoincrement=False, nullable=False),
        sa.Column("character", sa.Text(), nullable=False),
        sa.Column("tool", sa.Text(), nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("subject_key", sa.Text(), nullable=False),
        sa.Column("text", sa.Text(), nullable=False),
        sa.Column("at", sa.Double(), nullable=False),
        sa.Column("trust", sa.Text(), nullable=False),
        sa.Column("audience", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("action_id", name=op.f("pk_corrections")),
    )
    op.create_index(op.f("ix_corrections_character_at"), "corrections", ["character", "at"], unique=False)
    op.create_index(op.f("ix_corrections_subject_key"), "corrections", ["subject_key"], unique=False)
    op.create_table(
        "events",
        sa.Column("id", ID, nullable=False),
        sa.Column("character", sa.Text(), nullable=False),
        sa.Column("key", sa.Text(), nullable=False),
        sa.Column("type", sa.Text(), nullable=False),
        sa.Column("data", sa.JSON(), nullable=False),
        sa.Column("priority", sa.Text(), nullable=False),
        sa.Column("origin", sa.Text(), nullable=False),
        sa.Column("due_at", sa.Double(), nullable=False),
        sa.Column("happened_at", sa.Double(), nullable=True),
        sa.Column("outcome", sa.Text(), nullable=False),
        sa.Column("trust", sa.Text(), nullable=False),
        sa.Column("audience", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_events")),
    )
    op.create_index(
        op.f("ix_events_character_happened_at_due_at"), "events", ["character", "happened_at", "due_at"], unique=False
    )
    op.create_index(op.f("ix_events_character_id"), "events", ["character", "id"], unique=False)
    op.create_index(op.f("ix_events_character_key"), "events", ["character", "key"], unique=True)
    op.create_table(
        "holds",
        sa.Column("account", sa.Text(), nullable=False),
        sa.Column("limit_class", sa.Text(), nullable=False),
        sa.Column("until", sa.Double(), nullable=False),
        sa.Column("reason", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("account", "limit_class", name=op.f("pk_holds")),
    )
    op.create_table(
        "imported",
        sa.Column("owner", sa.Text(), nullable=False),
        sa.Column("item", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("owner", "item", name=op.f("pk_imported")),
    )
    op.create_table(
        "ledger",
        sa.Column("id", ID, nullable=False),
        sa.Column("character", sa.Text(), nullable=False),
        sa.Column("at", sa.Double(), nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("note", sa.Text(), nullable=False),
        sa.Column("balance_change", sa.Integer(), nullable=False),
        sa.Column("lifetime_change", sa.Integer(), nullable=False),
        sa.Column("balance", sa.BigInteger(), nullable=False),
        sa.Column("lifetime", sa.BigInteger(), nullable=False),
        sa.Column("once_key", sa.Text(), nullable=False),
        sa.Column("work", sa.Text(), nullable=True),
        sa.Column("action_id", ID, nullable=True),
        sa.Column("session_id", ID, nullable=True),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_ledger")),
        sa.UniqueConstraint("character", "once_key", name=op.f("uq_ledger_character_once_key")),
    )
    op.create_index(op.f("ix_ledger_action_id"), "ledger", ["action_id"], unique=False)
    op.create_index(op.f("ix_ledger_character_at"), "ledger", ["character", "at"], unique=False)
    op.create_index(op.f("ix_ledger_character_id"), "ledger", ["character", "id"], unique=False)
    op.create_index(op.f("ix_ledger_character_work"), "ledger", ["character", "work"], unique=False)
    op.create_index(op.f("ix_ledger_session_id"), "ledger", ["session_id"], unique=False)
    op.create_table(
        "memories",
        sa.Column("id", ID, nullable=False),
        sa.Column("character", sa.Text(), nullable=False),
        sa.Column("text", sa.Text(), nullable=False),
        sa.Column("category", sa.Text(), nullable=False),
        sa.Column("origin", sa.Text(), nullable=False),
        sa.Column("person", sa.Text(), nullable=True),
        sa.Column("episode", sa.Text(), nullable=True),
        sa.Column("subject_key", sa.Text(), nullable=True),
        sa.Column("importance", sa.Double(), nullable=False),
        sa.Column("core", sa.Boolean(), nullable=False),
        sa.Column("archived", sa.Boolean(), nullable=False),
        sa.Column("merged_into", ID, nullable=True),
        sa.Column("mentions", sa.Integer(), nullable=False),
        sa.Column("created_at", sa.Double(), nullable=False),
        sa.Column("seen_at", sa.Double(), nullable=False),
        sa.Column("role", sa.Integer(), nullable=False),
        sa.Column("asks", sa.Boolean(), nullable=False),
        sa.Column("speaker", sa.BigInteger(), nullable=False),
        sa.Column("fingerprint", sa.BigInteger(), nullable=False),
        sa.Column("terms", sa.LargeBinary(), nullable=False),
        sa.Column("trust", sa.Text(), nullable=False),
        sa.Column("audience", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_memories")),
        sqlite_autoincrement=True,
    )
    op.create_index(
        op.f("ix_memories_character_archived_category_id"),
        "memories",
        ["character", "archived", "category", "id"],
        unique=False,
    )
    op.create_index(op.f("ix_memories_character_core_id"), "memories", ["character", "core", "id"], unique=False)
    op.create_index(op.f("ix_memories_character_fingerprint"), "memories", ["character", "fingerprint"], unique=False)
    op.create_index(op.f("ix_memories_character_id"), "memories", ["character", "id"], unique=False)
    op.create_index(op.f("ix_memories_character_person_id"), "memories", ["character", "person", "id"], unique=False)
    op.create_index(op.f("ix_memories_merged_into"), "memories", ["merged_into"], unique=False)
    op.create_index(op.f("ix_memories_subject_key"), "memories", ["subject_key"], unique=False)
    op.create_table(
        "memory_vectors",
        sa.Column("memory_id", ID, autoincrement=False, nullable=False),
        sa.Column("character", sa.Text(), nullable=False),
        sa.Column("signs", sa.LargeBinary(), nullable=False),
        sa.Column("vector", sa.LargeBinary(), nullable=False),
        sa.PrimaryKeyConstraint("memory_id", name=op.f("pk_memory_vectors")),
    )
    op.create_index(
        op.f("ix_memory_vectors_character_memory_id"), "memory_vectors", ["character", "memory_id"], unique=False
    )
    op.create_table(
        "moods",
        sa.Column("id", ID, nullable=False),
        sa.Column("character", sa.Text(), nullable=False),
        sa.Column("at", sa.Double(), nullable=False),
        sa.Column("valence", sa.Double(), nullable=False),
        sa.Column("arousal", sa.Double(), nullable=False),
        sa.Column("dominance", sa.Double(), nullable=False),
        sa.Column("cause", sa.Text(), nullable=False),
        sa.Column("trust", sa.Text(), nullable=False),
        sa.Column("audience", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_moods")),
    )
    op.create_index(op.f("ix_moods_character_at_id"), "moods", ["character", "at", "id"], unique=False)
    op.create_table(
        "observations",
        sa.Column("character", sa.Text(), nullable=False),
        sa.Column("key", sa.Text(), nullable=False),
        sa.Column("link", sa.Text(), nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("status", sa.Text(), nullable=False),
        sa.Column("score", sa.Double(), nullable=False),
        sa.Column("noticed_at", sa.Double(), nullable=False),
        sa.Column("ready_at", sa.Double(), nullable=False),
        sa.Column("expires_at", sa.Double(), nullable=False),
        sa.Column("body", sa.JSON(none_as_null=True), nullable=True),
        sa.Column("trust", sa.Text(), nullable=False),
        sa.Column("audience", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("character", "key", name=op.f("pk_observations")),
    )
    op.create_index(
        op.f("ix_observations_character_status_kind_noticed_at"),
        "observations",
        ["character", "status", "kind", "noticed_at"],
        unique=False,
    )
    op.create_table(
        "plans",
        sa.Column("character", sa.Text(), nullable=False),
        sa.Column("version", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("objective", sa.Text(), nullable=False),
        sa.Column("strategy", sa.Text(), nullable=False),
        sa.Column("milestones", sa.JSON(), nullable=False),
        sa.Column("reason", sa.Text(), nullable=False),
        sa.Column("created_at", sa.Double(), nullable=False),
        sa.Column("trust", sa.Text(), nullable=False),
        sa.Column("audience", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("character", "version", name=op.f("pk_plans")),
    )
    op.create_table(
        "purchases",
        sa.Column("character", sa.Text(), nullable=False),
        sa.Column("entry", sa.Text(), nullable=False),
        sa.Column("at", sa.Double(), nullable=False),
        sa.Column("price", sa.Integer(), nullable=False),
        sa.Column("action_id", ID, nullable=False),
        sa.Column("reasoning", sa.Text(), nullable=False),
        sa.Column("trust", sa.Text(), nullable=False),
        sa.Column("audience", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("character", "entry", name=op.f("pk_purchases")),
    )
    op.create_table(
        "receptions",
        sa.Column("action_id", ID, autoincrement=False, nullable=False),
        sa.Column("character", sa.Text(), nullable=False),
        sa.Column("service", sa.Text(), nullable=False),
        sa.Column("tool", sa.Text(), nullable=False),
        sa.Column("place", sa.Text(), nullable=False),
        sa.Column("hour", sa.Integer(), nullable=False),
        sa.Column("archetype", sa.Text(), nullable=False),
        sa.Column("published_at", sa.Double(), nullable=False),
        sa.Column("votes", sa.Integer(), nullable=True),
        sa.Column("replies", sa.Integer(), nullable=True),
        sa.Column("trust", sa.Text(), nullable=False),
        sa.Column("audience", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("action_id", name=op.f("pk_receptions")),
    )
    op.create_index(
        op.f("ix_receptions_character_published_at"), "receptions", ["character", "published_at"], unique=False
    )
    op.create_table(
        "relationships",
        sa.Column("character", sa.Text(), nullable=False),
        sa.Column("person", sa.Text(), nullable=False),
        sa.Column("audience", sa.Text(), nullable=False),
        sa.Column("sentiment", sa.Double(), nullable=False),
        sa.Column("familiarity", sa.Double(), nullable=False),
        sa.Column("trust", sa.Double(), nullable=False),
        sa.Column("exchanges", sa.Integer(), nullable=False),
        sa.Column("following", sa.Boolean(), nullable=False),
        sa.Column("met_at", sa.Double(), nullable=False),
        sa.PrimaryKeyConstraint("character", "person", "audience", name=op.f("pk_relationships")),
    )
    op.create_index(op.f("ix_relationships_character_met_at"), "relationships", ["character", "met_at"], unique=False)
    op.create_table(
        "saved_values",
        sa.Column("owner", sa.Text(), nullable=False),
        sa.Column("key", sa.Text(), nullable=False),
        sa.Column("value", sa.JSON(), nullable=False),
        sa.PrimaryKeyConstraint("owner", "key", name=op.f("pk_saved_values")),
    )
    op.create_table(
        "sends",
        sa.Column("id", ID, nullable=False),
        sa.Column("account", sa.Text(), nullable=False),
        sa.Column("limit_class", sa.Text(), nullable=False),
        sa.Column("at", sa.Double(), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_sends")),
    )
    op.create_index(op.f("ix_sends_account_limit_class_at"), "sends", ["account", "limit_class", "at"], unique=False)
    op.create_table(
        "sessions",
        sa.Column("id", ID, nullable=False),
        sa.Column("character", sa.Text(), nullable=False),
        sa.Column("scheduled", sa.Boolean(), nullable=False),
        sa.Column("started_at", sa.Double(), nullable=False),
        sa.Column("ended_at", sa.Double(), nullable=True),
        sa.Column("steps", sa.Integer(), nullable=False),
        sa.Column("free_steps", sa.Integer(), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_sessions")),
    )
    op.create_index(op.f("ix_sessions_character_id"), "sessions", ["character", "id"], unique=False)
    op.create_table(
        "sketches",
        sa.Column("hash", sa.BigInteger(), autoincrement=False, nullable=False),
        sa.Column("action_id", ID, autoincrement=False, nullable=False),
        sa.PrimaryKeyConstraint("hash", "action_id", name=op.f("pk_sketches")),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "sources",
        sa.Column("owner", sa.Text(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("cursor", sa.JSON(), nullable=False),
        sa.Column("due_at", sa.Double(), nullable=False),
        sa.Column("problem", sa.Text(), nullable=True),
        sa.PrimaryKeyConstraint("owner", "name", name=op.f("pk_sources")),
    )
    op.create_table(
        "spending",
        sa.Column("character", sa.Text(), nullable=False),
        sa.Column("day", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("calls", sa.Integer(), nullable=False),
        sa.Column("tokens", sa.BigInteger(), nullable=False),
        sa.Column("dollars", sa.Double(), nullable=False),
        sa.PrimaryKeyConstraint("character", "day", name=op.f("pk_spending")),
    )
    op.create_table(
        "tallies",
        sa.Column("character", sa.Text(), nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("times", sa.Integer(), nullable=False),
        sa.Column("paid", sa.Integer(), nullable=False),
        sa.Column("xp", sa.BigInteger(), nullable=False),
        sa.PrimaryKeyConstraint("character", "kind", "name", name=op.f("pk_tallies")),
    )
    op.create_table(
        "traces",
        sa.Column("id", ID, nullable=False),
        sa.Column("character", sa.Text(), nullable=False),
        sa.Column("session_id", ID, nullable=True),
        sa.Column("at", sa.Double(), nullable=False),
        sa.Column("purpose", sa.Text(), nullable=False),
        sa.Column("model", sa.Text(), nullable=False),
        sa.Column("messages", sa.JSON(), nullable=False),
        sa.Column("answer", sa.Text(), nullable=False),
        sa.Column("problem", sa.Text(), nullable=True),
        sa.Column("prompt_tokens", sa.Integer(), nullable=False),
        sa.Column("answer_tokens", sa.Integer(), nullable=False),
        sa.Column("cached_tokens", sa.Integer(), nullable=False),
        sa.Column("dollars", sa.Double(), nullable=False),
        sa.Column("seconds", sa.Double(), nullable=False),
        sa.Column("trust", sa.Text(), nullable=False),
        sa.Column("audience", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_traces")),
        sqlite_autoincrement=True,
    )
    op.create_index(op.f("ix_traces_character_at"), "traces", ["character", "at"], unique=False)
    op.create_table(
        "units",
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("due_at", sa.Double(), nullable=False),
        sa.Column("epoch", sa.Integer(), nullable=False),
        sa.Column("leased_until", sa.Double(), nullable=True),
        sa.Column("why", sa.Text(), nullable=False),
        sa.Column("problem", sa.Text(), nullable=True),
        sa.PrimaryKeyConstraint("name", name=op.f("pk_units")),
    )
    op.create_index(op.f("ix_units_due_at"), "units", ["due_at"], unique=False)
    op.create_index(op.f("ix_units_leased_until"), "units", ["leased_until"], unique=False)
    op.create_table(
        "verdicts",
        sa.Column("session_id", ID, autoincrement=False, nullable=False),
        sa.Column("character", sa.Text(), nullable=False),
        sa.Column("clean", sa.Boolean(), nullable=True),
        sa.PrimaryKeyConstraint("session_id", name=op.f("pk_verdicts")),
    )
    op.create_index(op.f("ix_verdicts_character_session_id"), "verdicts", ["character", "session_id"], unique=False)
    op.create_table(
        "workspace",
        sa.Column("id", ID, nullable=False),
        sa.Column("character", sa.Text(), nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("text", sa.Text(), nullable=False),
        sa.Column("subject_key", sa.Text(), nullable=True),
        sa.Column("created_at", sa.Double(), nullable=False),
        sa.Column("done_at", sa.Double(), nullable=True),
        sa.Column("trust", sa.Text(), nullable=False),
        sa.Column("audience", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_workspace")),
    )
    op.create_index(op.f("ix_workspace_character_kind_id"), "workspace", ["character", "kind", "id"], unique=False)
    op.create_index(op.f("ix_workspace_subject_key"), "workspace", ["subject_key"], unique=False)
