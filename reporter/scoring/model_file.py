"""A kept model as one file of plain data: a zip archive of JSON and NumPy arrays.

Loading runs no code of the file's: it can only fill the fields of the classes listed here. Those
names and fields are the format, so a change to any of them needs a higher FORMAT and a migration.
"""

import hashlib
import io
import json
import zipfile
from contextlib import suppress
from dataclasses import fields
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from reporter.data.schema import ColumnSchema, Conventions, Schema
from reporter.errors import InputError, ReporterError
from reporter.files import replacing
from reporter.modeling import encoders, estimators, predictor, scales, words
from reporter.modeling.calibrator import Calibrator
from reporter.modeling.levels import SeriesLevels
from reporter.records import ColumnSummary
from reporter.scoring.familiar import Familiar
from reporter.scoring.kept import KeptModel, Learned, Ranges
from reporter.scoring.reasons import Explainer, Usual

FORMAT = 1
CONTENTS = "reporter-model.json"
PROBES, TOLERANCE = 12, 1e-6
MOST_BYTES = 2**31
_DIGEST_BYTES = 64  # at the very end, as the archive's comment
_CLASSES: dict[str, Any] = {
    each.__name__: each
    for each in (
        *(KeptModel, Learned, Ranges, Familiar, Explainer, Usual),
        *(Schema, ColumnSchema, Conventions, SeriesLevels, Calibrator),
        *(encoders.Encoder, encoders.NumberEncoder, encoders.CategoryEncoder),
        *(estimators.Linear, estimators.Splines, estimators.SplineBasis, estimators.Kernel),
        *(estimators.Layers, estimators.Trees, estimators.Boosted),
        *(predictor.Ensemble, predictor.Predictor, predictor.TrainedEstimator),
        *(scales.SoftClip, scales.TargetScale, words.WordModel, words.WordScores),
    )
}
NOT_PLAIN = (
    "Your own estimator cannot be kept, since only its own code could load it. Choose among the "
    "built-in --models, or store it as its library advises."
)


def check_destination(path: Path) -> None:
    """A model replaces nothing but a model."""
    if not path.exists():
        return
    with suppress(OSError, zipfile.BadZipFile), zipfile.ZipFile(path) as archive:
        if CONTENTS in archive.namelist():
            return
    raise InputError(
        f"{path} exists and is not a kept model, so it is left alone. Name another file."
    )


def save_model(kept: KeptModel, path: Path) -> None:
    check_destination(path)
    packer, probes = _Packer(), _probes(kept)
    contents = {"format": FORMAT, "model": packer.pack(kept)}
    contents |= {"probes": packer.pack(probes), "expected": packer.pack(_scored(kept, probes))}
    with zipfile.ZipFile(
        buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED, compresslevel=1
    ) as archive:
        archive.writestr(CONTENTS, json.dumps(contents | {"objects": packer.objects}))
        for number, array in enumerate(packer.arrays):
            with archive.open(f"{number}.npy", "w") as member:
                np.save(member, array, allow_pickle=False)
        archive.comment = b"0" * _DIGEST_BYTES
    body = buffer.getvalue()[:-_DIGEST_BYTES]
    with replacing(path, 0o600) as unfinished:  # a kernel model holds scaled training rows
        unfinished.write_bytes(body + _digest(body))
        load_model(unfinished)


def load_model(path: Path) -> KeptModel:
    try:
        if not path.is_file() or path.stat().st_size > MOST_BYTES:
            raise InputError(f"There is no kept model at {path}. Make one with --save-model.")
        content = path.read_bytes()
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}. Check its permissions.") from None
    if CONTENTS.encode() not in content[:200]:
        raise InputError(f"{path} is not a kept model. Make one with reporter run --save-model.")
    try:
        kept, agrees = _unpack(content, path)
    except ReporterError:
        raise
    except Exception:  # noqa: BLE001 - damage can trip any of the layers that read it
        raise InputError(f"{path} is damaged. Copy it again, or keep the model anew.") from None
    if not agrees:
        raise InputError(
            f"{path} does not give the scores here that it gave when it was kept, so a library "
            "has changed. Keep the model anew."
        )
    return kept


def _digest(body: bytes) -> bytes:
    return hashlib.sha256(body).hexdigest().encode()


def _unpack(content: bytes, path: Path) -> tuple[KeptModel, bool]:
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        if sum(member.file_size for member in archive.infolist()) > MOST_BYTES:
            raise ValueError("too large")
        contents = json.loads(archive.read(CONTENTS))
        if contents["format"] > FORMAT:
            raise InputError(f"{path} was kept by a newer release of reporter. Upgrade this one.")
        if _digest(content[:-_DIGEST_BYTES]) != content[-_DIGEST_BYTES:]:
            raise ValueError("changed since it was written")
        objects: list[Any] = []

        def unpack(value: Any) -> Any:
            if isinstance(value, list):
                return list(map(unpack, value))
            if not isinstance(value, dict):
                return value
            ((tag, inner),) = value.items()
            if tag == "array":
                return np.load(io.BytesIO(archive.read(f"{inner}.npy")), allow_pickle=False)
            if tag == "object":
                return objects[inner]
            if tag == "summary":
                return ColumnSummary.model_validate(inner)
            if tag in ("tuple", "set"):
                return (tuple if tag == "tuple" else frozenset)(map(unpack, inner))
            parts = {key: unpack(part) for key, part in inner.items()}
            return parts if tag == "dict" else _CLASSES[tag](**parts)

        for each in contents["objects"]:
            objects.append(unpack(each))
        kept, probes, expected = (unpack(contents[key]) for key in ("model", "probes", "expected"))
    scale = np.abs(expected).max()
    return kept, np.allclose(_scored(kept, probes), expected, rtol=0, atol=TOLERANCE * scale)


class _Packer:
    """Each object is written once, before any that holds it."""

    def __init__(self) -> None:
        self.objects: list[Any] = []
        self.arrays: list[Any] = []
        self._places: dict[int, int] = {}

    def pack(self, value: Any) -> Any:
        if value is None or isinstance(value, str | bool | int | float | np.generic):
            return value.item() if isinstance(value, np.generic) else value
        if isinstance(value, np.ndarray):
            self.arrays.append(value)
            return {"array": len(self.arrays) - 1}
        if isinstance(value, list):
            return list(map(self.pack, value))
        if isinstance(value, tuple):
            return {"tuple": list(map(self.pack, value))}
        if isinstance(value, frozenset):
            return {"set": sorted(value)}
        if isinstance(value, dict):
            return {"dict": {key: self.pack(part) for key, part in value.items()}}
        if isinstance(value, ColumnSummary):
            return {"summary": value.model_dump(mode="json")}
        if _CLASSES.get(name := type(value).__name__) is not type(value):
            raise InputError(NOT_PLAIN)
        if id(value) not in self._places:
            parts = {field.name: self.pack(getattr(value, field.name)) for field in fields(value)}
            self._places[id(value)] = len(self.objects)
            self.objects.append({name: parts})
        return {"object": self._places[id(value)]}


def _probes(kept: KeptModel) -> dict[str, Any]:
    """Made-up rows, by column."""
    rng, columns = np.random.default_rng(0), dict[str, Any]()
    terms = {m.column: m.terms for fit in kept.scorer.members for m in fit.words.models}
    for name, column in kept.scorer.schema.columns.items():
        if column.kind == "number":
            low, high = kept.familiar.bounds[name]
            columns[name] = low + (high - low) * rng.random(PROBES)
        elif column.kind == "date":
            columns[name] = np.datetime64("2020-01-01", "us") + rng.integers(2**47, size=PROBES)
        else:
            choices = [*(column.levels or terms.get(name, ())), ""]
            columns[name] = [choices[place] for place in rng.integers(len(choices), size=PROBES)]
    return columns


def _scored(kept: KeptModel, probes: dict[str, Any]) -> Any:
    columns = {
        name: pd.Categorical([cell or None for cell in cells]) if isinstance(cells, list) else cells
        for name, cells in probes.items()
    }
    return kept.scorer.output(pd.DataFrame(columns))
