"""The reference corpora, unpacked on demand into build/corpus. As a script, it unpacks all of them."""

import csv
import tarfile
from collections import defaultdict
from collections.abc import Iterable
from functools import cache
from pathlib import Path

from tendrel.requests import Book
from tendrel.runtime.checksums import replacing
from tendrel.settings import Settings

ROOT = Path(__file__).parents[1]
DATA = ROOT / (Settings().reference_data or "../shared/data")
CORPUS = ROOT / "build" / "corpus"
MODELS = ROOT / "build" / "models"
GOLD = DATA / "chinese" / "gold"


@cache
def _rows() -> list[tuple[str, Path, dict[str, str]]]:
    rows = []
    for language, folder in (("zh", DATA / "chinese/corpus"), ("bo", DATA / "tibetan/corpus")):
        with (folder / "catalog.tsv").open(encoding="utf-8") as file:
            rows += [
                (language, folder, row)
                for row in csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE)
            ]
    return rows


@cache
def catalogue() -> dict[str, tuple[Path, Path]]:
    """Each work's archive, and the place of its text once unpacked."""
    return {
        row["id"]: (folder / row["archive"], CORPUS / language / f"{row['id']}.txt")
        for language, folder, row in _rows()
    }


def sizes() -> dict[str, int]:
    """In code points of Chinese, or syllables."""
    return {row["id"]: int(row.get("chars") or row["syllables"]) for _, _, row in _rows()}


def files(works: Iterable[str]) -> list[Path]:
    places = [catalogue()[work] for work in works]
    missing: dict[Path, dict[str, Path]] = defaultdict(dict)
    for archive, path in places:
        if not path.exists():
            missing[archive][path.name] = path
    for archive, paths in missing.items():
        with tarfile.open(archive) as members:
            for member in members:
                if member.name in paths and (content := members.extractfile(member)):
                    paths[member.name].parent.mkdir(parents=True, exist_ok=True)
                    with replacing(paths[member.name]) as scratch:
                        scratch.write_bytes(content.read())
    return [path for _, path in places]


def texts(works: Iterable[str]) -> dict[str, str]:
    return {path.stem: path.read_text(encoding="utf-8") for path in files(works)}


def book(work: str) -> Book:
    return Book(id=work, text=texts([work])[work])


def bench_set() -> list[str]:
    return (DATA / "chinese" / "bench-works.txt").read_text().split()


def kangyur() -> list[str]:
    return [work for work, (archive, _) in catalogue().items() if archive.name.startswith("kangyur")]


if __name__ == "__main__":
    files(catalogue())
