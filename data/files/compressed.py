"""Reading a file that may be compressed with gzip, bzip2 or xz."""

import io
import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO, Any, cast

import indexed_bzip2
from xopen import xopen

BZIP2_THREADS = 4  # at most; together they unpack more than a reader can parse
_BUFFER_BYTES = 2**20


class _Bzip2(io.RawIOBase):
    """Python's own bzip2 would take four fifths of the time of indexing a wiki. This one is far quicker on one core."""

    def __init__(self, stream: io.BufferedReader) -> None:
        self._stream, self._blocks = stream, cast(Any, None)

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        try:
            if self._blocks is None:
                self._blocks = indexed_bzip2.open(self._stream.fileno(), min(BZIP2_THREADS, os.cpu_count() or 1))
            return int(self._blocks.readinto(buffer))
        except (RuntimeError, ValueError) as error:  # its words for a damaged file
            raise OSError(str(error).rstrip(".!")) from None

    def close(self) -> None:
        if self._blocks is not None:
            self._blocks.close()
        super().close()


@contextmanager
def decompressed(stream: IO[bytes]) -> Iterator[io.BufferedReader]:
    """The kind of compression is known by the first bytes. Only a file on disk can be unpacked by several threads."""
    if isinstance(stream, io.BufferedReader) and stream.seekable() and stream.peek(3).startswith(b"BZh"):
        plain: Any = _Bzip2(stream)
    else:
        plain = xopen(stream, "rb", threads=0)
    with plain:
        yield io.BufferedReader(plain, _BUFFER_BYTES)
