"""Reading the files that users write, and writing files that are whole or absent."""

import hashlib
import os
import re
import tomllib
import unicodedata
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches
from itertools import count
from pathlib import Path
from typing import Any, BinaryIO, TypeVar

import msgspec
import msgspec.inspect
from bs4.dammit import UnicodeDammit

from cot_ablation.core.errors import OutdatedStudyError, StudyError

T = TypeVar("T")

# In the order tried, after any byte-order mark. A statistical guess would misread some valid UTF-8.
_ENCODINGS = ["utf-8", "windows-1252", "utf-16le", "utf-16be"]

MEGABYTE = 1_000_000
MAX_TEXT_BYTES = 2 * MEGABYTE
MAX_DATASET_BYTES = 200 * MEGABYTE


def check_size(path: Path, limit: int) -> None:
    if not path.is_file():
        raise StudyError(f"{path}: no such file")
    if path.stat().st_size > limit:
        raise StudyError(f"{path}: larger than the limit of {limit // MEGABYTE} MB")


def read_text(path: Path, limit: int = MAX_TEXT_BYTES) -> str:
    """The same text however the file was saved, with `\\n` for every kind of line break."""
    check_size(path, limit)
    decoded = UnicodeDammit(path.read_bytes(), user_encodings=_ENCODINGS[:2])
    text = decoded.unicode_markup or ""
    if "\0" in text or (text and decoded.original_encoding not in _ENCODINGS):
        raise StudyError(f"{path}: not readable as text; save it as UTF-8")
    return unicodedata.normalize("NFC", re.sub(r"\r\r?\n|\r", "\n", text))


def parse_toml(text: str, path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        raise StudyError(f"{path}: not valid TOML: {error}") from None


def check_choices(what: str, chosen: Iterable[str], known: Iterable[str], where: str) -> None:
    options = list(known)
    for word in chosen:
        if word not in options:
            nearest = get_close_matches(word.lower(), options, n=1)
            advice = f"did you mean `{nearest[0]}`?" if nearest else f"choose from {', '.join(options)}"
            raise StudyError(f"{where}: unknown {what} `{word}`; {advice}")


def convert(table: object, kind: type[T], where: str) -> T:
    """Check a table that a user wrote against the fields of the struct `kind`."""
    _check_spelling(table, msgspec.inspect.type_info(kind), "", where)
    try:
        return msgspec.convert(table, kind)
    except msgspec.ValidationError as error:
        raise StudyError(f"{where}: {str(error).replace('`$.', '`')}") from None


def _check_spelling(value: object, expected: msgspec.inspect.Type, name: str, where: str) -> None:
    """msgspec would refuse these too, but without naming the nearest right word."""
    match expected, value:
        case msgspec.inspect.UnionType(types=options), _:
            for option in options:
                _check_spelling(value, option, name, where)
        case msgspec.inspect.LiteralType(values=choices), str(word):
            check_choices(name, [word], map(str, choices), where)
        case msgspec.inspect.StructType(fields=fields), dict(table):
            types = {field.name: field.type for field in fields}
            check_choices("key", table, types, where)
            for key, inner in table.items():
                _check_spelling(inner, types[key], key, where)


def check_version(found: object, version: int, path: Path) -> None:
    if isinstance(found, int) and 0 < found < version:
        raise OutdatedStudyError(path)
    if found != version:
        raise StudyError(f"{path}: has format version {found}; install a newer cot-ablation")


def read_toml(path: Path, kind: type[T], version: int = 1) -> T:
    document = parse_toml(read_text(path), path)
    check_version(document.pop("version", version), version, path)
    return convert(document, kind, str(path))


def read_versioned(path: Path, kind: type[T], version: int, what: str) -> T:
    """Load a JSON file that we wrote, telling another format from a damaged file."""
    try:
        data = path.read_bytes().removeprefix(b"\xef\xbb\xbf")
        check_version(msgspec.json.decode(data, type=_Versioned).version, version, path)
        return msgspec.json.decode(data, type=kind)
    except (ValueError, OSError) as error:
        raise StudyError(
            f"{path}: damaged {what} ({error}). It was left as it is: restore it, or move it away."
        ) from None


class _Versioned(msgspec.Struct):
    version: int


@contextmanager
def replacing(path: Path, *, durable: bool = False) -> Iterator[BinaryIO]:
    """Write beside `path` and rename, so that readers see the old file or the new one."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name}.{os.getpid()}.partial")
    try:
        with partial.open("wb") as file:
            yield file
            if durable:
                file.flush()
                os.fsync(file.fileno())
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def write_file(path: Path, content: str | bytes, *, durable: bool = False) -> None:
    with replacing(path, durable=durable) as file:
        file.write(content.encode() if isinstance(content, str) else content)


def back_up(path: Path) -> Path:
    """Copy a file that we may not lose to a free name beside it."""
    names = (path.with_name(f"{path.name}.{number}.bak") for number in count(1))
    backup = next(name for name in names if not name.exists())
    write_file(backup, path.read_bytes(), durable=True)
    return backup


def json_rows(rows: Iterable[object]) -> bytes:
    """A JSON array with one element a line, which reads well in a diff."""
    return b"[\n" + b",\n".join(map(msgspec.json.encode, rows)) + b"\n]"


def fingerprint(value: object) -> str:
    return hashlib.sha256(msgspec.json.encode(value)).hexdigest()[:12]
