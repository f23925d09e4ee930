"""Threads, the QM as a role, and one name for the status of mail."""

from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    for table, old in (("inbound", "fate"), ("outbound", "stage")):
        op.drop_index(f"ix_{table}_{old}_id")
        op.execute(f"ALTER TABLE {table} RENAME COLUMN {old} TO status")
        op.create_index(f"ix_{table}_status_id", table, ["status", "id"])
