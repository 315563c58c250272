"""What a run remembers of its rows, by which the next one tells new from old."""

from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Self
from zipfile import BadZipFile

import numpy as np

from reporter.data.arrays import Ints, Mask

FILE = "rows.npz"


@dataclass(frozen=True)
class RowIndex:
    """The keys are hashes."""

    basis: list[str]
    by_identity: bool
    keys: Ints
    cohorts: Ints
    labelled: Mask

    def save(self, run_folder: Path) -> None:
        np.savez(run_folder / FILE, **asdict(self))

    @classmethod
    def load(cls, run_folder: Path) -> Self | None:
        try:
            with (run_folder / FILE).open("rb") as file, np.load(file) as stored:
                arrays = (stored[name] for name in ("keys", "cohorts", "labelled"))
                return cls(stored["basis"].tolist(), bool(stored["by_identity"]), *arrays)
        except (OSError, ValueError, KeyError, EOFError, BadZipFile):
            return None  # whole tables are then compared
