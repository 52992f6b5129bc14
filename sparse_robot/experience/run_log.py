"""The append-only record of a life, in SQLite."""

import heapq
import json
import sqlite3
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from sparse_robot.arrays import Array
from sparse_robot.experience.records import Chooser, Event, Record, Segment, Step
from sparse_robot.tasks.task import Goal

_SCHEMA = """
CREATE TABLE IF NOT EXISTS segments (
    arm INTEGER, number INTEGER, phase TEXT, objective TEXT, goal_centre BLOB, goal_tolerance BLOB, probe INTEGER,
    PRIMARY KEY (arm, number)) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS steps (
    arm INTEGER, seq INTEGER, segment INTEGER, readings BLOB, action BLOB, next_readings BLOB, chooser TEXT,
    terminated INTEGER, segment_end INTEGER, task_success INTEGER,
    PRIMARY KEY (arm, seq)) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS events (arm INTEGER, seq INTEGER, kind TEXT, details TEXT);
CREATE TABLE IF NOT EXISTS scenes (arm INTEGER PRIMARY KEY, snapshot BLOB);
"""
_PAGE_STEPS = 4096


@dataclass
class Cursor:
    """How far a reader has come."""

    steps: int = 0
    event_row: int = 0


def _pack(values: Array) -> bytes:
    return values.astype("<f4").tobytes()


def _unpack(blob: bytes) -> Array:
    return np.frombuffer(blob, "<f4")


class RunLog:
    """Each append is one transaction, so the log is whole after a kill or a full disk, and the scene matches it."""

    TEMPORARY = ""  # SQLite's name for a file that it removes afterwards

    def __init__(self, path: Path | str, read_only: bool = False) -> None:
        self._last_segment: Segment | None = None
        if read_only:  # a log that was closed has no WAL, and SQLite would make one for a mere reader
            mode = "mode=ro" if Path(f"{path}-wal").exists() else "immutable=1"
            self._database = sqlite3.connect(f"{Path(path).absolute().as_uri()}?{mode}", uri=True)
        else:
            self._database = sqlite3.connect(path)
            self._database.executescript("PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;" + _SCHEMA)

    def append(self, records: Sequence[Record], scene: Array | None, arm: int = 0) -> None:
        with self._database as database:
            for record in records:
                if isinstance(record, Step):
                    self._insert_step(record)
                else:
                    row = (record.arm, record.seq, record.kind, json.dumps(record.details))
                    database.execute("INSERT INTO events VALUES (?, ?, ?, ?)", row)
            database.execute(
                "REPLACE INTO scenes VALUES (?, ?)", (arm, None if scene is None else scene.astype("<f8").tobytes())
            )

    def _insert_step(self, step: Step) -> None:
        segment = step.segment
        if segment is not self._last_segment:
            self._database.execute(
                "INSERT OR IGNORE INTO segments VALUES (?, ?, ?, ?, ?, ?, ?)",
                (step.arm, segment.number, segment.phase, segment.objective, *map(_pack, segment.goal), segment.probe),
            )
            self._last_segment = segment
        arrays = map(_pack, (step.readings, step.action, step.next_readings))
        flags = (step.terminated, step.segment_end, step.task_success)
        self._database.execute(
            "INSERT OR IGNORE INTO steps VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            (step.arm, step.seq, segment.number, *arrays, step.chooser, *flags),
        )

    def records(self, arm: int = 0) -> Iterator[Record]:
        """Everything, in the order in which it happened."""
        cursor = Cursor()
        while records := self.read_on(cursor, _PAGE_STEPS, arm):
            yield from records

    def read_on(self, cursor: Cursor, most_steps: int, arm: int = 0) -> list[Record]:
        """The records after `cursor`, which moves past them. Another process may be appending."""
        end = cursor.steps + most_steps
        with self._database as database:
            database.execute("BEGIN")  # one view of all three tables
            event_rows = database.execute(
                "SELECT rowid, seq, kind, details FROM events WHERE rowid > ? AND arm = ? AND seq < ? ORDER BY rowid",
                (cursor.event_row, arm, end),
            ).fetchall()
            steps = self._steps(arm, cursor.steps, end)
        cursor.steps += len(steps)
        cursor.event_row = event_rows[-1][0] if event_rows else cursor.event_row
        events: list[Record] = [Event(seq, kind, json.loads(details), arm) for _, seq, kind, details in event_rows]
        return list(heapq.merge(events, steps, key=lambda record: record.seq))

    def _steps(self, arm: int, start: int, end: int) -> list[Step]:
        rows = self._database.execute(
            "SELECT * FROM steps WHERE arm = ? AND seq >= ? AND seq < ? ORDER BY seq", (arm, start, end)
        ).fetchall()
        if not rows:
            return []
        segments = {
            number: Segment(number, phase, objective, Goal(_unpack(centre), _unpack(tolerance)), bool(probe))
            for _, number, phase, objective, centre, tolerance, probe in self._database.execute(
                "SELECT * FROM segments WHERE arm = ? AND number BETWEEN ? AND ?", (arm, rows[0][2], rows[-1][2])
            )
        }
        return [
            Step(
                seq, segments[number], _unpack(readings), _unpack(action), _unpack(after), Chooser(chooser),
                bool(terminated), bool(ended), bool(success), arm,
            )
            for _, seq, number, readings, action, after, chooser, terminated, ended, success in rows
        ]  # fmt: skip

    def length(self, arm: int = 0) -> int:
        last = self._database.execute("SELECT MAX(seq) FROM steps WHERE arm = ?", (arm,)).fetchone()[0]
        return 0 if last is None else last + 1

    def scene(self, arm: int = 0) -> Array | None:
        row = self._database.execute("SELECT snapshot FROM scenes WHERE arm = ?", (arm,)).fetchone()
        return None if row is None or row[0] is None else np.frombuffer(row[0], "<f8").copy()

    def close(self) -> None:
        self._database.close()
