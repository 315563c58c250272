"""What a run remembers of its rows, by which the next one tells new from old."""

import os
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Self

import numpy as np

from reporter.data.arrays import Ints, Mask
from reporter.errors import InputError

FILE = "rows.npz"
_MOST_COHORTS = 10**7  # a run adds one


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
        """None for a run that kept none."""
        if not os.path.lexists(path := run_folder / FILE):
            return None
        # Damage can trip any of the layers that read it.
        with suppress(Exception), path.open("rb") as file, np.load(file) as stored:
            arrays = (stored[name] for name in ("keys", "cohorts", "labelled"))
            index = cls(stored["basis"].tolist(), stored["by_identity"].item(), *arrays)
            if index._is_sound():
                return index
        raise InputError(f"{path} is damaged or unreadable. Restore it from a backup.")

    def _is_sound(self) -> bool:
        arrays = self.keys, self.cohorts, self.labelled
        return bool(
            isinstance(self.basis, list)
            and all(isinstance(name, str) for name in self.basis)
            and isinstance(self.by_identity, bool)
            and (self.basis or not self.by_identity)
            and [array.dtype.kind for array in arrays] == ["u", "i", "b"]
            and all(array.shape == (self.keys.size,) for array in arrays)
            and np.diff(np.sort(self.keys)).all()
            and 0 <= self.cohorts.min() <= self.cohorts.max() < _MOST_COHORTS
        )
