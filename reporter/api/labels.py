"""Inside, a class is its text. A caller's DataFrame gets back its own values: True, not "True"."""

import pandas as pd

from reporter.config.settings import DataSettings
from reporter.data.formats.frames import cell_text
from reporter.data.limits import MAX_CLASSES


def target_column(data: object, settings: DataSettings) -> pd.Series | None:
    if not isinstance(data, pd.DataFrame) or data.empty:
        return None
    name = settings.truth or settings.target or cell_text(data.columns[-1])
    return next((column for label, column in data.items() if cell_text(label) == name), None)


def with_own_labels(table: pd.DataFrame | None, target: pd.Series | None) -> pd.DataFrame | None:
    if table is None or target is None or target.nunique() > MAX_CLASSES:
        return table
    own = {cell_text(value): value for value in target.dropna().unique().tolist()}
    columns = table.select_dtypes("category")
    labelled = [name for name, column in columns.items() if set(column.cat.categories) == set(own)]
    return table.assign(
        **{str(name): table[name].map(own).astype(target.dtype) for name in labelled}
    )
