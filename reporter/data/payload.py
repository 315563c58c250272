"""What a source hands to the reader."""

from dataclasses import dataclass
from datetime import datetime

import pandas as pd


@dataclass(frozen=True)
class Payload:
    content: bytes | pd.DataFrame
    name: str  # the file's name, or a short stand-in for it
    location: str  # path or URL, without credentials
    modified: datetime | None = None  # with its offset; None where the source has no date
