"""Point a moved or copied store at its own files. MLflow keeps their paths in full."""

import sqlite3
from contextlib import closing
from pathlib import Path

ARTIFACTS = "artifacts"
PATH_COLUMNS = (
    ("experiments", "artifact_location"),
    ("runs", "artifact_uri"),
    ("logged_models", "artifact_location"),
    ("model_versions", "source"),
    ("model_versions", "storage_location"),
)


def relocate(database: Path, artifacts_uri: str) -> None:
    """`artifacts_uri` is where the database says that our runs' files are."""
    old_uri, _, name = artifacts_uri.rpartition("/")
    if name != ARTIFACTS or not old_uri.startswith("file:"):
        return
    old, new = Path.from_uri(old_uri), database.parent
    if not _has_moved(old, database):
        return
    # One transaction, so a store is never half moved. MLflow writes both URIs and plain paths.
    with closing(sqlite3.connect(database, timeout=60)) as connection, connection:
        for before, after in ((old_uri, new.as_uri()), (old.as_posix(), new.as_posix())):
            for table, column in PATH_COLUMNS:
                connection.execute(
                    f"UPDATE {table} SET {column} = :after || substr({column}, length(:before) + 1)"
                    f" WHERE instr({column}, :before) = 1",
                    {"before": f"{before}/", "after": f"{after}/"},
                )


def _has_moved(old: Path, database: Path) -> bool:
    """Not if `old` is this folder by another name, or is where a user keeps the files apart."""
    if not old.exists():
        return True
    if old.samefile(database.parent):
        return False
    return (old / database.name).exists() or (database.parent / ARTIFACTS).exists()
