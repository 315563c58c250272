"""Archives, and the files that are no table at all. Content decides, never the file's name."""

import bz2
import gzip
import io
import lzma
import re
import zipfile
import zlib
from collections.abc import Callable
from pathlib import PurePosixPath

from reporter.data.limits import check_bytes
from reporter.errors import InputError
from reporter.wording import count, quote_all

ZIP = b"PK\x03\x04"
_STREAMS: dict[bytes, tuple[str, Callable[[io.BytesIO], io.BufferedIOBase]]] = {
    rb"\x1f\x8b": ("gzip", gzip.open),
    rb"BZh[1-9]1AY&SY": ("bzip2", bz2.BZ2File),
    rb"\xfd7zXZ\x00": ("xz", lzma.LZMAFile),
}
_WORKBOOK_PARTS = {"[Content_Types].xml", "xl/workbook.xml", "content.xml"}
_DOCUMENT_PARTS = {"word/document.xml": "Word document", "ppt/presentation.xml": "presentation"}
_MARKUP = rb"(?is)(?:\xef\xbb\xbf)?\s*+(?:<\?xml[^>]*+>\s*+)?(?:<!--.*?-->\s*+)?"
_NOT_TABLES = {
    rb"%PDF-": "a PDF",
    _MARKUP + rb"<(?:!doctype html|html|head|body|title|table|h1|meta|script src)[\s>=]": (
        "an HTML page, such as a server's error or sign-in page"
    ),
    rb"(?:\xef\xbb\xbf)?\s*<\?xml": "an XML document",
    rb"\x89PNG|\xff\xd8\xff|GIF8[79]a": "an image",
    rb"SQLite format 3\x00": "an SQLite database",
    rb"7z\xbc\xaf|Rar!\x1a|\x28\xb5\x2f\xfd": "a 7z, RAR or zstd archive",
    rb"(?s).{257}ustar[\x00 ]": "a tar archive",
    rb"(?i)(?:\s*+%.*+)*+\s*+@relation\s": "a Weka (ARFF) file",
    rb"\$FL[23]@\(#\)": "an SPSS file (File > Save As offers CSV)",
    rb"<stata_dta>|[\x69-\x73][\x01\x02]\x01\x00": "a Stata file (see export delimited)",
    rb"\x00{12}\xc2\xea\x81\x60|HEADER RECORD\*{7}LIB": "a SAS file (see PROC EXPORT)",
    rb"(?:RD[XAB][23]\n)?X\n\x00{3}[\x02\x03]": "an R data file (see write.csv)",
    rb"ARROW1\x00|FEA1\x00": "a Feather (Arrow) file",
    rb"\x89HDF|MATLAB \d\.\d MAT-file|\x93NUMPY": "an HDF5, MATLAB or NumPy file",
    rb"\x00\x01\x00\x00Standard (?:Jet|ACE)": "an Access database",
    rb"version https://git-lfs": "a Git LFS pointer",
}
_DAMAGED = (OSError, EOFError, ValueError, zlib.error, lzma.LZMAError, zipfile.BadZipFile)
_CHUNK = 2**22


def unpack(content: bytes) -> tuple[bytes, list[str]]:
    """The file inside an archive, or the file itself, and a note of what was done."""
    check_bytes(len(content))
    try:
        for signature, (name, opener) in _STREAMS.items():
            if re.match(signature, content):
                return decompress(content, opener), [f"Unpacked from {name}."]
        if (
            content.startswith((ZIP, b"PK\x05\x06"))
            and (inner := _zipped_file(content)) is not None
        ):
            return inner, ["Unpacked from a zip archive."]
    except InputError:
        raise
    except (*_DAMAGED, NotImplementedError):
        raise InputError("it is damaged or incomplete. Download or save it again.") from None
    return content, []


def refuse_other_files(content: bytes) -> None:
    for signature, what in _NOT_TABLES.items():
        if re.match(signature, content[:4096]):
            raise InputError(f"it is not a table but {what}. Export the data as CSV or a workbook.")


def decompress(content: bytes, opener: Callable[[io.BytesIO], io.BufferedIOBase]) -> bytes:
    # These formats do not state their size, so it is measured before any memory is spent.
    size = 0
    with opener(io.BytesIO(content)) as stream:
        while chunk := stream.read(_CHUNK):
            size += len(chunk)
            check_bytes(size)
        stream.seek(0)
        return stream.read(size)


def _zipped_file(content: bytes) -> bytes | None:
    """None for a workbook, which is a zip archive too."""
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        check_bytes(sum(member.file_size for member in archive.infolist()))
        for part in _DOCUMENT_PARTS.keys() & archive.namelist():
            raise InputError(f"it is not a table but a {_DOCUMENT_PARTS[part]}. Export it as CSV.")
        if _WORKBOOK_PARTS.intersection(archive.namelist()):
            return None
        members = [member for member in archive.infolist() if _is_document(member.filename)]
        if len(members) != 1:
            names = f" ({quote_all([member.filename for member in members])})" if members else ""
            raise InputError(
                f"the archive holds {count(len(members), 'file')}{names}, and must hold one. "
                "Unpack it and name the table."
            )
        if members[0].flag_bits & 1:
            raise InputError("the archive needs a password. Unpack it and name the table.")
        with archive.open(members[0]) as stream:
            return stream.read(members[0].file_size)


def _is_document(name: str) -> bool:
    """False for folders, and for the hidden files that macOS adds."""
    return not name.endswith("/") and not PurePosixPath(name).name.startswith(".")
