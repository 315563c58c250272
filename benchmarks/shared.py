"""The public tables and the yardstick script, which lie beside some checkouts."""

import sys
from pathlib import Path

SHARED = Path(__file__).resolve().parents[2] / "shared"
DATA = SHARED / "data"


def require_shared():
    if not DATA.is_dir():
        print(f"Skipped: this needs the public tables in {DATA}.")
        sys.exit(0)
