"""The points that a study has finished, kept on disk so that it can resume."""

import json
from pathlib import Path
from typing import Any

from lassocert.conformance.record import read_versioned
from lassocert.support import atomic

FORMAT, VERSION = "lassocert-study-point", 1

Rows = list[dict[str, Any]]


class Journal:
    """A folder beside the CSV, with one file a point. Each is written atomically, so a kill tears none."""

    def __init__(self, csv: Path, fingerprint: str) -> None:
        self._folder = csv.with_name(f"{csv.name}.partial")
        self._fingerprint = fingerprint

    def finished(self) -> dict[int, Rows]:
        points = {}
        for path in self._files():
            data = read_versioned(path, FORMAT, VERSION)
            if data.get("study") != self._fingerprint or not isinstance(data.get("rows"), list):
                raise ValueError(
                    f"{self._folder} holds an unfinished study with other settings, data or solvers;"
                    " repeat that study to finish it, remove the folder, or name another CSV file"
                )
            points[int(path.stem)] = data["rows"]
        return points

    def add(self, index: int, rows: Rows) -> None:
        self._folder.mkdir(exist_ok=True)
        point = {"format": FORMAT, "version": VERSION, "study": self._fingerprint, "rows": rows}
        atomic.write_text(self._folder / f"{index}.json", json.dumps(point, allow_nan=False))

    def remove(self) -> None:
        killed_writes = self._folder.glob(".*.json")
        for path in (*self._files(), *killed_writes):
            path.unlink()
        if self._folder.exists() and not any(self._folder.iterdir()):
            self._folder.rmdir()

    def _files(self) -> list[Path]:
        return [path for path in self._folder.glob("*.json") if path.stem.isdecimal()]
