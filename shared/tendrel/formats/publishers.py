"""Downloading works from the public repositories of CBETA and Esukhia."""

import json
import re
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from urllib.parse import quote

import httpx2

from tendrel.errors import BadInputError, NotFoundError, TooLargeError, UnavailableError
from tendrel.formats.parts import FILE_LIMIT, SourceFile
from tendrel.formats.readers import derge
from tendrel.runtime.progress import Progress
from tendrel.text.ids import canonical, work_key

_FIRST_WORKS = (
    *(1, 99, 152, 192, 220, 221, 262, 279, 310, 321, 397, 425, 585, 656, 721, 848, 918, 1030, 1199, 1421),
    *(1435, 1448, 1505, 1519, 1545, 1546, 1558, 1564, 1585, 1628, 1693, 1718, 1731, 1736, 1744, 1765, 1783),
    *(1804, 1821, 1824, 1829, 1835, 1852, 1911, 1957, 2001, 2026, 2040, 2066, 2102, 2121, 2123, 2145, 2732),
)
_VOLUMES = (*range(1, 6), *range(8, 56), 85)
"""The Taishō volumes that CBETA has, in step with `_FIRST_WORKS`. T0220 fills volumes 5 to 7."""
OUT_OF_ORDER = 4
"""The Kangyur's last volumes are not bound in the order of the Tōhoku catalogue."""


@dataclass(frozen=True)
class Publisher:
    repository: str
    licence: str


CBETA = Publisher(
    "cbeta-org/xml-p5",
    "CBETA's texts are for non-commercial use, and may be passed on only with their headers intact. "
    "See https://www.cbeta.org/copyright.php",
)
ESUKHIA = Publisher(
    "Esukhia/derge-kangyur",
    "The Derge Kangyur is in the public domain. Esukhia proofread it from e-texts of UVA, BDRC, ACIP "
    "and Adarsha.",
)


def taisho_volumes(number: int) -> list[int]:
    return [5, 6, 7] if number == 220 else [_VOLUMES[bisect_right(_FIRST_WORKS, number) - 1]]


class Downloads:
    """A `mirror` stands in for both of GitHub's hosts, that of its listings and that of its files."""

    def __init__(self, http: httpx2.Client, folder: Path, mirror: str | None, progress: Progress) -> None:
        self._http, self._folder, self._mirror, self._progress = http, folder, mirror, progress
        self._names, self._file, self._count = cache(self._list), cache(self._download), 0

    def cbeta(self, work: str) -> dict[str, list[Path]]:
        """The files of each work that the id names: T0236 is T0236a and T0236b."""
        if filed := re.fullmatch(r"(([A-Z]{1,2})\d{2,3})n\w+", work):
            folders = [f"{filed[2]}/{filed[1]}"]
        if taisho := re.fullmatch(r"T(\d{4})[A-Za-z]?", canonical(work)):
            folders = [f"T/T{volume:02}" for volume in taisho_volumes(int(taisho[1]))]
        if not (filed or taisho):
            raise BadInputError(f"{work!r} is no CBETA id. Write T1585, or for another canon X01n0001.")
        found: dict[str, list[Path]] = {}
        for path in (f"{folder}/{name}" for folder in folders for name in self._names(CBETA, folder)):
            key = work_key(Path(path).stem)
            if path.endswith(".xml") and work_key(work) in (key, key.rstrip("abcdefgh")):
                found.setdefault(key, []).append(self._file(CBETA, path))
        if not found:
            raise NotFoundError(f"CBETA has no {work}. Check its number.")
        return found

    def kangyur(self, work: str) -> dict[str, list[Path]]:
        """The volumes have no index, so the work's first is found by bisection."""
        if not (wanted := re.fullmatch(r"D(\d{1,4})([a-z]?)", key := work_key(work))):
            raise BadInputError(f"{work!r} is no Tōhoku number. Write D71.")
        names = [it for it in self._names(ESUKHIA, "text") if it.endswith(".txt")]
        number = int(wanted[1]), wanted[2]

        def volume(place: int) -> Path:
            return self._file(ESUKHIA, f"text/{names[place]}")

        def begun(place: int) -> list[tuple[int, str]]:
            return [
                (int(digits), letter)
                for digits, letter in derge.WORK.findall(SourceFile(volume(place)).text())
            ]

        def likely() -> Iterator[int]:
            low, high = 0, len(names) - OUT_OF_ORDER
            while low < high:
                middle = (low + high) // 2
                yield (place := next((it for it in range(middle, high) if begun(it)), middle))
                low, high = (place + 1, high) if begun(place) and begun(place)[0] < number else (low, middle)
            yield from range(max(len(names) - OUT_OF_ORDER, 0), len(names))

        if (first := next((place for place in likely() if number in begun(place)), None)) is None:
            raise NotFoundError(f"The Derge Kangyur has no {work}. Its numbers go from D1 to D1108.")
        last = first
        while last + 1 < len(names) and begun(last)[-1:] in ([], [number]):
            last += 1
        while first and begun(first)[:1] in ([], [number]) and begun(first - 1)[-1:] in ([], [number]):
            first -= 1  # an earlier part of it, such as D1-1
        return {key: list(map(volume, range(first, last + 1)))}

    def _list(self, publisher: Publisher, folder: str) -> list[str]:
        url = f"{self._mirror or 'https://api.github.com'}/repos/{publisher.repository}/contents/{folder}"
        try:
            listed = json.loads(b"".join(self._get(url)))
            return sorted(entry["name"] for entry in listed if re.fullmatch(r"[^./\\][^/\\]*", entry["name"]))
        except (ValueError, TypeError, KeyError) as error:
            raise UnavailableError(f"{url} does not answer with a list of files. Try again later.") from error

    def _download(self, publisher: Publisher, path: str) -> Path:
        self._progress("fetching", self._count, self._count + 1)
        url = (
            f"{self._mirror or 'https://raw.githubusercontent.com'}/{publisher.repository}/HEAD/{quote(path)}"
        )
        with (copy := self._folder / Path(path).name).open("wb") as file:
            file.writelines(self._get(url))
        self._count += 1
        return copy

    def _get(self, url: str) -> Iterator[bytes]:
        try:
            with self._http.stream("GET", url, follow_redirects=True) as answer:
                if answer.status_code == 404:
                    raise NotFoundError(f"{url} is not there. Check the work's id.")
                size = 0
                for chunk in answer.raise_for_status().iter_bytes():
                    if (size := size + len(chunk)) > FILE_LIMIT:
                        raise TooLargeError(f"{url} has over {FILE_LIMIT:,} bytes, which no text has.")
                    yield chunk
        except (httpx2.HTTPError, httpx2.InvalidURL) as error:
            raise UnavailableError(
                f"{url} cannot be fetched ({str(error).partition(chr(10))[0]}). Check the connection, "
                "or clone the repository and give its folder to `tendrel ingest`."
            ) from error
