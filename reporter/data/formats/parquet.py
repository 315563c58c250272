"""Parquet files, which need the `parquet` extra."""

from reporter.data.cells import Grid
from reporter.data.formats.frames import read_frame
from reporter.data.limits import check_bytes, check_shape
from reporter.errors import InputError, install


def is_parquet(content: bytes) -> bool:
    # A header may start with the same four letters, but no text goes on with a control code.
    return content.startswith(b"PAR1") and (content.endswith(b"PAR1") or content[4:5] == b"\x15")


def read_parquet(content: bytes) -> Grid:
    try:
        import pyarrow
        import pyarrow.parquet
    except ImportError:
        raise InputError(f"Parquet needs an extra. {install('parquet', 'pyarrow')}") from None

    try:
        # In nanoseconds, the default, 9999-12-31 wraps round to 1816.
        source = pyarrow.BufferReader(content)
        file = pyarrow.parquet.ParquetFile(source, coerce_int96_timestamp_unit="us")
        details = file.metadata
        check_shape(details.num_rows, details.num_columns)
        groups = map(details.row_group, range(details.num_row_groups))
        check_bytes(sum(group.total_byte_size for group in groups))
        frame = file.read().to_pandas(integer_object_nulls=True)
    except InputError:
        raise
    except (pyarrow.ArrowException, OSError, ValueError, KeyError, TypeError):
        raise InputError("it is a damaged or incomplete Parquet file. Export it again.") from None
    return read_frame(frame, "Parquet")
