"""Fitted models, as the bytes that a predictor gives."""

from fruitcore.store.workspace import Database

_KEPT_A_STUDY = 12
"""Enough for a study's sensors, the models of its earlier batches, and going back to the last few recipes."""


def find(db: Database, key: str) -> bytes | None:
    found = db.execute("SELECT arrays FROM fits WHERE key = ? LIMIT 1", [key]).fetchone()
    return found[0] if found else None


def keep(db: Database, study_id: str, key: str, arrays: bytes) -> None:
    db.execute("INSERT INTO fits VALUES (?, ?, now()::TIMESTAMP, ?)", [study_id, key, arrays])
    db.execute(
        """DELETE FROM fits WHERE study_id = $1
        AND key NOT IN (SELECT key FROM fits WHERE study_id = $1 ORDER BY created DESC LIMIT $2)""",
        [study_id, _KEPT_A_STUDY],
    )
