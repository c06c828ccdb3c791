"""Getting the release's files, each checked against its sha256."""

import hashlib
import json
from pathlib import Path
from urllib.parse import quote

from tqdm import tqdm

from cot_ablation.core.errors import StudyError
from cot_ablation.study.release import COMMIT, REPOSITORY

URL = f"https://raw.githubusercontent.com/{REPOSITORY}/{COMMIT}"
CHECKSUMS: dict[str, str] = json.loads(Path(__file__).with_name("checksums.json").read_bytes())


def download(base_url: str, folder: Path) -> None:
    """Files that are already there and intact are not downloaded again."""
    import pooch

    pooch.get_logger().setLevel("WARNING")
    urls = {name: f"{base_url.rstrip('/')}/{quote(name)}" for name in CHECKSUMS}
    store = pooch.create(folder, base_url="", registry=CHECKSUMS, urls=urls, retry_if_failed=1)
    for name in tqdm(CHECKSUMS, desc="downloading", unit="file"):
        try:
            store.fetch(name)
        except (OSError, ValueError) as error:
            raise StudyError(
                f"could not download {urls[name]}: {error}\n"
                f"Run the command again, or clone github.com/{REPOSITORY} and use --from DIR."
            ) from None


def read_verified(folder: Path) -> dict[str, bytes]:
    files = {}
    for name, checksum in CHECKSUMS.items():
        path = folder / name
        if not path.is_file():
            raise StudyError(f"{path}: no such file; expected a copy of github.com/{REPOSITORY}")
        files[name] = path.read_bytes()
        if not _has_checksum(files[name], checksum):
            files[name] = files[name].replace(b"\r\n", b"\n")  # As git checks it out on Windows.
        if not _has_checksum(files[name], checksum):
            raise StudyError(f"{path}: its sha256 differs from that of the file at commit {COMMIT[:7]}")
    return files


def _has_checksum(content: bytes, checksum: str) -> bool:
    return hashlib.sha256(content).hexdigest() == checksum
