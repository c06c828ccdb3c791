"""The tests and templates that `init` copied into a study, which reached into the engine."""

import ast
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from cot_ablation.core.files import back_up, fingerprint, read_text, write_file
from cot_ablation.core.paths import starter_study

_OPERATOR_TESTS = "evals/test_operators.py"
_AS_WRITTEN = {
    _OPERATOR_TESTS: "b5ab41a7f4f4",
    "reporting/templates/flips.md.j2": "6c57ca3dc7c6",
    "reporting/templates/prompts.md.j2": "80e3ff23be2e",
    "reporting/templates/report.md.j2": "85527c617946",
    "reporting/templates/summary.md.j2": "80c58586c751",
}
_OLD_IMPORT = re.compile(r"^from cot_ablation\.ablation\.checks import .*\b(?:PROFILES|judge)\b", re.MULTILINE)
_ENGINE_NAMES = re.compile(r"cot_ablation\.ablation|\bPROFILES\b|\b(?:judge|ablate)\(")
_TEMPLATE_TAG = re.compile(r"\{\{.*?\}\}|\{%.*?%\}", re.DOTALL)
_OLD_VARIABLE = re.compile(r"(?<!\{% )(?<!\{%- )(?<!\{%)\bblock\b")
"""Jinja's own `block` tag is left alone."""


def outdated_files(root: Path) -> list[Path]:
    found = [path for path in _templates(root) if _is_as_written(path, root) or _renamed(path) != read_text(path)]
    tests = root / _OPERATOR_TESTS
    if tests.is_file() and _OLD_IMPORT.search(read_text(tests)):
        found.append(tests)
    return found


def upgrade_files(root: Path) -> Iterator[str]:
    for path in outdated_files(root):
        name = path.relative_to(root).as_posix()
        is_edited = not _is_as_written(path, root)
        if name == _OPERATOR_TESTS:
            if is_edited:
                yield from _keep_edited_tests(path)
            write_file(path, (starter_study() / name).read_bytes(), durable=True)
            yield f"replaced {name} with tests that use the public names alone"
        elif is_edited:
            backup = back_up(path)
            write_file(path, _renamed(backup), durable=True)
            yield f"kept your {name}, with `block` renamed `experiment`; the original is {backup.name}"
        else:
            path.unlink()
            yield f"removed the unedited {name}; the bundled one serves"


def _keep_edited_tests(path: Path) -> Iterator[str]:
    """Tests that the user added go on running, unless they need what the engine no longer has."""
    yield f"your edited {path.name} is kept as {back_up(path).name}"
    text = read_text(path)
    with suppress(SyntaxError):
        lines = text.splitlines(keepends=True)
        for node in reversed(ast.parse(text).body):
            if _ENGINE_NAMES.search(ast.unparse(node)):
                first = min(part.lineno for part in (node, *getattr(node, "decorator_list", ())))
                del lines[first - 1 : node.end_lineno]
        own = path.with_name("test_operators_own.py")
        if "def test" in "".join(lines) and not own.exists():
            write_file(own, "".join(lines), durable=True)
            yield f"the tests that you added to it are in {own.name}"


def _templates(root: Path) -> list[Path]:
    return sorted((root / "reporting/templates").glob("*.j2"))


def _is_as_written(path: Path, root: Path) -> bool:
    return fingerprint(read_text(path)) == _AS_WRITTEN.get(path.relative_to(root).as_posix())


def _renamed(template: Path) -> str:
    return _TEMPLATE_TAG.sub(lambda tag: _OLD_VARIABLE.sub("experiment", tag[0]), read_text(template))
