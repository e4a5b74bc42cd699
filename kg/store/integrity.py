"""Tells whether a generation's files are those that were published.

RocksDB cannot be left to notice. It takes a MANIFEST that is cut short for a crash, and opens an earlier state.
Oxigraph takes an unreadable block for an error in an expression, so a FILTER drops rows and an aggregate never ends.
"""

import os
import re
import struct
import zlib
from collections.abc import Container, Mapping
from contextlib import suppress
from pathlib import Path

# A file's size, time and checksum.
Stamp = list[int]

# RocksDB's log format (db/log_format.h): blocks of records, each headed by a checksum, its length and its type.
_LOG_BLOCK = 2**15
_LOG_HEAD = struct.Struct("<IHB")
# The types of a whole record and of a last fragment.
_RECORD_ENDS = (1, 4)
# A block that fails its checksum, a string that is gone, and a table that is gone or that the disk cannot read.
_DAMAGE = re.compile(r"Corruption:|Not able to find|IO error: .*\.sst: (?:No such file|Input/output error)")


def stamp_of(path: Path) -> Stamp:
    status = path.stat()
    return [status.st_size, status.st_mtime_ns, _checksum(str(path))]


def _checksum(path: str) -> int:
    checksum = 0
    with open(path, "rb") as file:  # noqa: PTH123
        while block := file.read(2**20):
            checksum = zlib.crc32(block, checksum)
    return checksum


def changed_file(folder: Path, stamps: Mapping[str, Stamp], read: Container[str] = ()) -> str:
    """The first file that differs from its stamp, or "". Besides `read`, only files whose time has changed are read.

    The verdict is kept in the file's time: an intact file gets its own back, so a copied store is read only once, and a
    decayed one loses it, so every process finds the damage at its next look.
    """
    for name, (size, time, checksum) in stamps.items():
        # This runs for every request, and a Path would take longer than the system call.
        path = f"{folder}/{name}"
        try:
            status = os.stat(path)  # noqa: PTH116
        except (FileNotFoundError, NotADirectoryError):
            return name
        if status.st_size != size:
            return name
        if status.st_mtime_ns != time or name in read:
            is_intact = _checksum(path) == checksum
            if is_intact != (status.st_mtime_ns == time):
                with suppress(OSError):
                    os.utime(path, ns=(time, time)) if is_intact else os.utime(path)
            if not is_intact:
                return name
    return ""


def is_listed_whole(database: Path) -> bool:
    """For triples without stamps: whether RocksDB's MANIFEST ends with a whole record and lists every table file.

    The folder is a checkpoint, so it holds no table that is not in use. A record of a new table has the table's number
    followed by its size (kNewFile4 in db/version_edit.cc).
    """
    try:
        records = _log_records((database / (database / "CURRENT").read_text(encoding="ascii").strip()).read_bytes())
        tables = [_varint(int(table.stem)) + _varint(table.stat().st_size) for table in database.glob("*.sst")]
    except (FileNotFoundError, NotADirectoryError, IsADirectoryError, ValueError):
        return False
    return bool(records and tables) and all(table in records for table in tables)


def _log_records(log: bytes) -> bytes:
    """The records' contents, joined; none if the log is cut or holds zeros. RocksDB checks the checksums itself."""
    records, at, kind = [], 0, 0
    while at < len(log):
        if (room := _LOG_BLOCK - at % _LOG_BLOCK) < _LOG_HEAD.size:
            at += room
            continue
        _, length, kind = _LOG_HEAD.unpack(log[at : at + _LOG_HEAD.size].ljust(_LOG_HEAD.size, b"\0"))
        at += _LOG_HEAD.size + length
        if not kind or at > len(log):
            return b""
        records.append(log[at - length : at])
    return b"".join(records) if kind in _RECORD_ENDS else b""


def _varint(number: int) -> bytes:
    return bytes([number]) if number < 0x80 else bytes([number & 0x7F | 0x80]) + _varint(number >> 7)


def tells_of_damage(error: BaseException | None) -> bool:
    """Whether Oxigraph's report of a corrupt file is this error or led to it. It has no exception class for that."""
    while error:
        if isinstance(error, RuntimeError | OSError) and _DAMAGE.match(str(error)):
            return True
        error = error.__cause__ or error.__context__
    return False
