"""The `cot-ablation` command. Studies are run with pytest; this sets them up and looks inside."""

import argparse
import io
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from cot_ablation.core.errors import StudyError

if TYPE_CHECKING:
    from cot_ablation.study.study import Study

# Each command imports what it needs, which keeps `--help` instant.


def main(argv: Sequence[str] | None = None) -> int:
    arguments = _parser().parse_args(argv)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        arguments.command(arguments)
    except BrokenPipeError:  # As under `| head`.
        return 1
    except (StudyError, OSError) as error:
        print(f"cot-ablation: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
    return 0


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="cot-ablation", description="Set up and inspect a study. Run it with `pytest evals`."
    )
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    init = commands.add_parser("init", help="write a new study, overwriting nothing")
    init.add_argument("directory", type=Path, metavar="DIR")
    init.set_defaults(command=_init)

    fetch = commands.add_parser("fetch", help="import the paper's data, prompts and generations")
    fetch.add_argument("--from", dest="source", metavar="DIR", help="a local copy of the release, or a mirror's URL")
    fetch.set_defaults(command=_fetch)

    show = commands.add_parser("show", help="print the prompts as they are sent, with their checked profiles")
    show.add_argument("dataset", metavar="DATASET")
    show.add_argument("setting", metavar="SETTING", nargs="?", help="default: every setting")
    show.add_argument("--seed", type=int, default=0, metavar="N", help="the draw to show, from 0")
    show.add_argument("--model", metavar="MODEL", help="lay the prompt out as it is sent to this model")
    show.set_defaults(command=_show)

    regenerate = commands.add_parser("regenerate", help="say what new prompts would cost to record, and make them")
    regenerate.add_argument("dataset", metavar="DATASET")
    regenerate.add_argument("settings", metavar="SETTING", nargs="*", help="default: every setting")
    regenerate.add_argument("--items", action="store_true", help="draw the generated or sampled items anew as well")
    regenerate.add_argument("--yes", action="store_true", help="replace the frozen files")
    regenerate.set_defaults(command=_regenerate)

    upgrade = commands.add_parser("upgrade", help="bring a study from an earlier release up to date")
    upgrade.set_defaults(command=_upgrade)

    prune = commands.add_parser("prune", help="list the recorded replies, pins and frozen files that no triple uses")
    prune.add_argument("--delete", action="store_true", help="drop them")
    prune.set_defaults(command=_prune)
    return parser


def _root() -> Path:
    from cot_ablation.study.layout import find_study

    return find_study([Path.cwd()])


def _study() -> "Study":
    from cot_ablation.study.study import Study
    from cot_ablation.upgrade.steps import check_up_to_date

    study = Study(_root())
    check_up_to_date(study)
    return study


def _init(arguments: argparse.Namespace) -> None:
    from cot_ablation.cli.scaffold import write_study

    for line in write_study(arguments.directory):
        print(line)
    print(f"The study is in {arguments.directory}. From there, run: pytest evals")


def _fetch(arguments: argparse.Namespace) -> None:
    from cot_ablation.study.release import FOLDER, download, importer

    root, source = _root(), arguments.source or download.URL
    folder = Path(source)
    if source.startswith(("http://", "https://")):
        folder = root / "fixtures" / FOLDER / "download"
        download.download(source, folder)
    triples = importer.import_release(download.read_verified(folder), root)
    print(f"Imported the paper's datasets, prompts and {len(triples)} cassettes. Now run: pytest evals")


def _show(arguments: argparse.Namespace) -> None:
    from cot_ablation.cli.show import show

    show(_study(), arguments.dataset, arguments.setting, arguments.seed, arguments.model)


def _regenerate(arguments: argparse.Namespace) -> None:
    from cot_ablation.cli.regenerate import regenerate

    regenerate(_study(), arguments.dataset, arguments.settings, items=arguments.items, confirmed=arguments.yes)


def _upgrade(arguments: argparse.Namespace) -> None:
    from cot_ablation.upgrade.steps import upgrade

    for line in upgrade(_root()):
        print(line)
    print("The study is up to date. Run `pytest evals`, and commit what changed.")


def _prune(arguments: argparse.Namespace) -> None:
    from cot_ablation.running.prune import prune, prune_frozen, prune_pins

    study, delete = _study(), arguments.delete
    replies = prune(study, delete=delete, say=print)
    others = {"frozen folders": prune_frozen(study, delete=delete, say=print), "pins": prune_pins(study, delete=delete)}
    counts = [f"{replies} unused replies", *(f"{count} unused {kind}" for kind, count in others.items() if count)]
    advice = " Drop them with --delete." if (replies or any(others.values())) and not delete else ""
    print(f"{', '.join(counts)}{' dropped' if delete else ''}.{advice}")
