"""Reading replies out of a cassette one at a time, so that memory does not grow with their text."""

import io
from pathlib import Path
from types import TracebackType
from typing import BinaryIO, Self

import msgspec

from cot_ablation.models.cassette import VERSION, CassetteFile, Document, Interaction, check_prefix, journal_of
from cot_ablation.models.reply import Reply
from cot_ablation.models.request import Request

_START, _END = b'"interactions": [', b"]"
_decode = msgspec.json.Decoder(Interaction).decode


class Playback:
    """Indexes the file by line, as we write it: the prefixes, and then an interaction a line."""

    def __init__(self, path: Path) -> None:
        self.source: str | None = None
        self._offsets: dict[int, int] = {}
        self._file: BinaryIO = io.BytesIO()
        if journal_of(path).exists() or not self._opens(path):
            # An unfinished or reformatted cassette is loaded whole, which also names any damage.
            self._file = io.BytesIO(CassetteFile(path).encode())
            self._index()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, error: BaseException | None, traceback: TracebackType | None) -> None:
        self._file.close()

    def get(self, request: Request) -> Interaction | None:
        offset = self._offsets.get(hash(request.key))
        if offset is None:
            return None
        self._file.seek(offset)
        return _decode(self._file.readline().rstrip(b",\r\n"))

    def reply(self, request: Request) -> Reply | None:
        entry = self.get(request)
        return entry.reply if entry else None

    def _opens(self, path: Path) -> bool:
        try:
            self._file = path.open("rb")
            self._index()
        except (OSError, KeyError, TypeError, ValueError):
            self._file.close()
            self._offsets.clear()
            return False
        return True

    def _index(self) -> None:
        head = self._head()
        self.source = head.source
        ids = {name: prefix.id for name, prefix in head.prefixes.items()}
        offset = self._file.tell()
        for line in self._file:
            row = line.rstrip(b",\r\n")
            if row == _END:
                break
            if row:
                entry = _decode(row)
                self._offsets[hash((ids[entry.prefix], entry.text))] = offset
            offset += len(line)
        if self._file.read().strip() != b"}":
            raise ValueError("the file does not end as we end it")

    def _head(self) -> Document:
        lines = []
        for line in self._file:
            lines.append(line)
            if line.strip() == _START:
                break
        head = msgspec.json.decode(b"".join(lines) + b"]}", type=Document)
        if head.version != VERSION:
            raise ValueError("another format")
        for prefix in head.prefixes.values():
            check_prefix(prefix)
        return head
