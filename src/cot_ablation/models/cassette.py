"""One triple's recording: indexed by request, journalled as it grows, saved by atomic rename."""

import re
from collections.abc import Iterable
from contextlib import suppress
from itertools import zip_longest
from pathlib import Path
from typing import Annotated

import msgspec

from cot_ablation.core.errors import StudyError
from cot_ablation.core.files import json_rows, read_versioned, write_file
from cot_ablation.models.reply import Reply
from cot_ablation.models.request import CHAT, COMPLETIONS, Prefix, Request

VERSION = 1


class Interaction(msgspec.Struct, frozen=True, gc=False):
    prefix: str
    text: str
    reply: Reply
    digest: Annotated[str, msgspec.Meta(pattern="^[0-9a-f]{1,8}$")]
    """Of the reply as it arrived, so that pins can tell an edit from a new recording."""


class Document(msgspec.Struct):
    version: int
    prefixes: dict[str, Prefix]
    interactions: list[Interaction]
    source: str | None = None


class _JournalLine(msgspec.Struct, omit_defaults=True):
    interaction: Interaction
    prefix: Prefix | None = None


class Cassette:
    def __init__(self, source: str | None = None) -> None:
        self.source = source
        self.prefixes: dict[str, Prefix] = {}
        self.interactions: dict[tuple[str, str], Interaction] = {}

    def absorb(self, document: Document) -> None:
        """Index by what each prefix holds, not by the name it is stored under."""
        for prefix in document.prefixes.values():
            check_prefix(prefix)
        ids = {name: prefix.id for name, prefix in document.prefixes.items()}
        self.source = document.source
        self.prefixes |= {prefix.id: prefix for prefix in document.prefixes.values()}
        self.interactions |= {(ids[entry.prefix], entry.text): entry for entry in document.interactions}

    def add(self, request: Request, reply: Reply) -> Interaction:
        self.prefixes[request.prefix.id] = request.prefix
        entry = self.interactions[request.key] = Interaction(*request.key, reply, reply.digest)
        return entry

    def missing(self, requests: Iterable[Request]) -> list[Request]:
        """Each unrecorded request once. Two draws can give the same prompt."""
        unrecorded = {request.key: request for request in requests if request.key not in self.interactions}
        return list(unrecorded.values())

    def usable_reply(self, request: Request) -> Reply | None:
        """Not one that an earlier release stored although it was interrupted."""
        entry = self.interactions.get(request.key)
        return entry.reply if entry and entry.reply.ending != "interrupted" else None

    def to_record(self, requests: Iterable[Request]) -> list[Request]:
        """Each once that has no usable reply."""
        return list({request.key: request for request in requests if not self.usable_reply(request)}.values())

    def served_as(self, model: str) -> set[str]:
        """The names under which the server answered requests for `model`."""
        asked = {name for name, prefix in self.prefixes.items() if prefix.body.get("model") == model}
        replies = (entry.reply for (name, _), entry in self.interactions.items() if name in asked)
        return {reply.model for reply in replies if reply.model}

    def encode(self) -> bytes:
        """The same bytes in whatever order the replies arrived, with one interaction a line."""
        used = {name: self.prefixes[name] for name in sorted({name for name, _ in self.interactions})}
        head = msgspec.json.format(msgspec.json.encode({"version": VERSION, "source": self.source, "prefixes": used}))
        rows = (msgspec.structs.replace(self.interactions[key], prefix=key[0]) for key in sorted(self.interactions))
        return head.removesuffix(b"\n}") + b',\n  "interactions": ' + json_rows(rows) + b"\n}\n"

    def explain_miss(self, request: Request) -> str:
        """How the request differs from the nearest one that is recorded."""
        if not self.interactions:
            return "nothing is recorded for this triple"
        asked_with = [self.prefixes[name] for name, text in self.interactions if text == request.text]
        if request.prefix.id in self.prefixes:
            return "it is a new question"
        candidates = [_differences(old, request.prefix) for old in asked_with or self.prefixes.values()]
        fewest = min(candidates, key=len)
        return "; ".join(fewest)


def check_prefix(prefix: Prefix) -> None:
    if prefix.route not in (CHAT, COMPLETIONS):
        raise KeyError(prefix.route)
    prefix.transcript("")


def _differences(old: Prefix, new: Prefix) -> list[str]:
    found = [
        f"the parameter `{name}` was {old.parameters.get(name, 'left out')!r} and is now "
        f"{new.parameters.get(name, 'left out')!r}"
        for name in sorted(old.parameters.keys() | new.parameters.keys())
        if old.parameters.get(name) != new.parameters.get(name)
    ]
    before, after = old.transcript("").split("\n"), new.transcript("").split("\n")
    if old.route != new.route:
        return [f"the route was {old.route} and is now {new.route}"]
    if before != after:
        lines = zip_longest(before, after, fillvalue="(end)")
        was, now = next((was, now) for was, now in lines if was != now)
        found.append(f"the prompt differs, first where it had {was[:200]!r} and now has {now[:200]!r}")
    return found or ["a parameter is written differently"]


def journal_of(path: Path) -> Path:
    return path.with_name(f"{path.name}.journal")


def _read(path: Path) -> Document:
    try:
        return read_versioned(path, Document, VERSION, "cassette")
    except StudyError:
        if path.is_file() and re.search(rb"(?m)^<{7} ", path.read_bytes()):
            raise StudyError(
                f"{path}: damaged cassette (it holds a merge conflict). It was left as it is: keep one side, as with "
                "`git checkout --ours FILE`, and --cot-record then requests only what that side lacks."
            ) from None
        raise


class CassetteFile(Cassette):
    def __init__(self, path: Path) -> None:
        super().__init__()
        self.path = path
        self.journal = journal_of(path)
        self._journalled: set[str] = set()
        # The journal is read first: a recorder saves the cassette before it removes the journal.
        lines = self._journal_lines()
        if path.exists():
            try:
                self.absorb(_read(path))
            except (KeyError, TypeError, ValueError) as error:
                raise StudyError(f"{path}: damaged cassette (bad prefix {error}). It was left as it is.") from None
        for line in lines:
            if line.prefix:
                self.prefixes[line.prefix.id] = line.prefix
            if line.interaction.prefix in self.prefixes:
                self.interactions[line.interaction.prefix, line.interaction.text] = line.interaction

    @staticmethod
    def is_at(path: Path) -> bool:
        return path.exists() or journal_of(path).exists()

    def _journal_lines(self) -> list[_JournalLine]:
        lines = []
        with suppress(FileNotFoundError):
            for raw in self.journal.read_bytes().split(b"\n"):
                with suppress(ValueError):  # A write that was cut short; its request is made again.
                    lines.append(msgspec.json.decode(raw, type=_JournalLine))
        return lines

    def record(self, request: Request, reply: Reply) -> None:
        """Keep a reply, even if the process is killed the moment after."""
        is_new = request.prefix.id not in self._journalled
        line = _JournalLine(self.add(request, reply), request.prefix if is_new else None)
        if is_new:
            self.path.parent.mkdir(parents=True, exist_ok=True)
        with self.journal.open("ab") as journal:
            # The break comes first, so that a torn line cannot swallow the next one.
            journal.write(b"\n" + msgspec.json.encode(line))
        self._journalled.add(request.prefix.id)

    def save(self) -> None:
        write_file(self.path, self.encode(), durable=True)
        self.journal.unlink(missing_ok=True)
        self._journalled.clear()

    def drop(self, keys: set[tuple[str, str]]) -> None:
        self.interactions = {key: entry for key, entry in self.interactions.items() if key not in keys}
        self.save()
        if not self.interactions:
            self.path.unlink()
