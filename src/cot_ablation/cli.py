"""The `cot-ablation` command. Studies are run with pytest; this sets them up and looks inside."""

import argparse
import io
import sys
import textwrap
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from cot_ablation.errors import StudyError

if TYPE_CHECKING:
    from cot_ablation.study import Study

# Each command imports what it needs, which keeps `--help` instant.


def main(argv: Sequence[str] | None = None) -> int:
    arguments = _parser().parse_args(argv)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        arguments.command(arguments)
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

    prune = commands.add_parser("prune", help="list the recorded replies that no triple uses")
    prune.add_argument("--delete", action="store_true", help="drop them")
    prune.set_defaults(command=_prune)
    return parser


def _study() -> "Study":
    from cot_ablation.layout import find_study
    from cot_ablation.study import Study

    return Study(find_study([Path.cwd()]))


def _init(arguments: argparse.Namespace) -> None:
    from cot_ablation.scaffold import write_study

    for line in write_study(arguments.directory):
        print(line)
    print(f"The study is in {arguments.directory}. From there, run: pytest evals")


def _fetch(arguments: argparse.Namespace) -> None:
    from cot_ablation.layout import find_study
    from cot_ablation.release import FOLDER, download, importer

    root, source = find_study([Path.cwd()]), arguments.source or download.URL
    folder = Path(source)
    if source.startswith(("http://", "https://")):
        folder = root / "fixtures" / FOLDER / "download"
        download.download(source, folder)
    triples = importer.import_release(download.read_verified(folder), root)
    print(f"Imported the paper's datasets, prompts and {len(triples)} cassettes. Now run: pytest evals")


def _show(arguments: argparse.Namespace) -> None:
    from cot_ablation.ablation.checks import PROFILES
    from cot_ablation.files import check_choices
    from cot_ablation.models.config import Model
    from cot_ablation.models.request import requests_for
    from cot_ablation.settings import BUILT_IN

    study, dataset = _study(), arguments.dataset
    check_choices("dataset", [dataset], study.datasets, "show")
    settings = [arguments.setting] if arguments.setting else study.settings(dataset)
    check_choices("setting", settings, dict.fromkeys([*BUILT_IN, *study.settings(dataset)]), "show")
    live = {name: model for name, model in study.models.items() if not model.release}
    check_choices("model", filter(None, [arguments.model]), live, "show")
    model = live.get(arguments.model) or Model(api="completions")
    for setting in settings:
        [request] = requests_for(model, study.prompt(dataset, setting, arguments.seed), ["{question}"])
        print(f"===== {setting}\n{request.prefix.transcript(request.text)}\n")
        if study.is_generated(dataset, setting):
            profile = "; ".join(f"{aspect} {state}" for aspect, state in PROFILES[setting].describe().items())
            print(textwrap.fill(f"----- checked on every exemplar: {profile}", 100), end="\n\n")
        elif study.written_prompt(dataset, setting):
            print("----- a written prompt, which is not checked\n")


def _prune(arguments: argparse.Namespace) -> None:
    from cot_ablation.recording import prune

    count = prune(_study(), delete=arguments.delete, say=print)
    advice = " Drop them with --delete." if count and not arguments.delete else ""
    print(f"{count} unused replies{' dropped' if arguments.delete else ''}.{advice}")
