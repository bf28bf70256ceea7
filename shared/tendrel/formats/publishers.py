"""Downloading works from the public repositories of CBETA, Esukhia and SuttaCentral."""

import json
import math
import re
import time
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from http import HTTPStatus
from itertools import count, takewhile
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
_FIRST, _LAST = slice(1), slice(-1, None)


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
SUTTACENTRAL = Publisher(
    "suttacentral/bilara-data",
    "SuttaCentral's Pāli is the Mahāsaṅgīti edition, which it holds to be in the public domain. "
    "See https://suttacentral.net/licensing",
)
_PALI_FOLDERS = {
    **{book: f"sutta/{book}" for book in ("dn", "mn", "sn", "an")},
    **{book: f"abhidhamma/{book}" for book in ("ds", "vb", "dt", "pp", "kv", "ya", "patthana")},
    "pli": "vinaya",
}
"""By the letters with which an id begins. Any other book is in the Khuddaka Nikāya."""
DEEPEST_FOLDER = 4


def taisho_volumes(number: int) -> list[int]:
    return [5, 6, 7] if number == 220 else [_VOLUMES[bisect_right(_FIRST_WORKS, number) - 1]]


class Downloads:
    """A `mirror` stands in for both of GitHub's hosts, that of its listings and that of its files."""

    def __init__(
        self,
        http: httpx2.Client,
        folder: Path,
        mirror: str | None,
        progress: Progress,
        token: str | None = None,
    ) -> None:
        if token and not re.fullmatch("[!-~]+", token := token.strip()):
            raise BadInputError("The GitHub token may have only ASCII letters, digits and punctuation.")
        self._headers = {"Authorization": f"Bearer {token}"} if token else {}
        self._http, self._folder, self._mirror, self._progress = http, folder, mirror, progress
        self._names, self._file, self._count = cache(self._list), cache(self._download), 0

    def cbeta(self, work: str) -> dict[str, list[Path]]:
        """The files of each work that the id names: T0236 is T0236a and T0236b."""
        if taisho := re.fullmatch(r"T(\d{4})[A-Za-z]?", canonical(work)):
            paths = [it for n in taisho_volumes(int(taisho[1])) for it in self._in_volume(work, f"T/T{n:02}")]
        elif filed := re.fullmatch(r"([A-Z]{1,2})(\d{2,3})n\w+", work):
            paths = self._across_volumes(work, *filed.groups())
        else:
            raise BadInputError(f"{work!r} is no CBETA id. Write T1585, or for another canon X01n0001.")
        if not paths:
            raise NotFoundError(f"CBETA has no {work}. Check its number.")
        found: dict[str, list[Path]] = {}
        for path in paths:
            found.setdefault(work_key(Path(path).stem), []).append(self._file(CBETA, path))
        return found

    def _across_volumes(self, work: str, canon: str, volume: str) -> list[str]:
        """A work has a file in each of its volumes, so those on both sides of the named one are searched."""

        def files(number: int) -> list[str]:
            try:
                return self._in_volume(work, f"{canon}/{canon}{number:0{len(volume)}}")
            except NotFoundError:  # the canon has no such volume
                return []

        if not (own := files(named := int(volume))):
            return []
        sides = range(named - 1, 0, -1), count(named + 1)
        return sorted(
            own + [path for side in sides for paths in takewhile(bool, map(files, side)) for path in paths]
        )

    def _in_volume(self, work: str, folder: str) -> list[str]:
        keys = {it: work_key(Path(it).stem) for it in self._names(CBETA, folder) if it.endswith(".xml")}
        return [
            f"{folder}/{it}" for it, key in keys.items() if work_key(work) in (key, key.rstrip("abcdefgh"))
        ]

    def kangyur(self, work: str) -> dict[str, list[Path]]:
        """The volumes have no index, so the work's first is found by bisection."""
        if not (wanted := re.fullmatch(r"D(\d{1,4})([a-z]?)", key := work_key(work))):
            raise BadInputError(f"{work!r} is no Tōhoku number. Write D71.")
        names = [it for it in self._names(ESUKHIA, "text") if it.endswith(".txt")]
        number = int(wanted[1]), wanted[2]

        def volume(place: int) -> Path:
            return self._file(ESUKHIA, f"text/{names[place]}")

        @cache
        def begun(place: int) -> list[tuple[int, str]] | None:
            """The works that begin in a volume. The catalogue, which continues none either, has None."""
            if derge.is_catalogue(text := SourceFile(volume(place)).text()):
                return None
            return [(int(digits), letter) for digits, letter in derge.WORK.findall(text)]

        def has_no_other(place: int, end: slice) -> bool:
            return (works := begun(place)) is not None and works[end] in ([], [number])

        def likely() -> Iterator[int]:
            low, high = 0, len(names) - OUT_OF_ORDER
            while low < high:
                middle = (low + high) // 2
                yield (place := next((it for it in range(middle, high) if begun(it)), middle))
                low, high = (place + 1, high) if (begun(place) or [number])[0] < number else (low, middle)
            yield from range(max(len(names) - OUT_OF_ORDER, 0), len(names))

        if (first := next((place for place in likely() if number in (begun(place) or ())), None)) is None:
            raise NotFoundError(f"The Derge Kangyur has no {work}. Its numbers go from D1 to D1108.")
        last = first
        while last + 1 < len(names) and has_no_other(last, _LAST) and begun(last + 1) is not None:
            last += 1
        while first and has_no_other(first, _FIRST) and has_no_other(first - 1, _LAST):
            first -= 1  # an earlier part of it, such as D1-1
        return {key: list(map(volume, range(first, last + 1)))}

    def suttacentral(self, work: str) -> dict[str, list[Path]]:
        """The files of a text, of the range that has it, or of all the texts of a book or a saṃyutta."""
        if not (parts := re.fullmatch(r"([a-z]+)(?:-[a-z]+)*[\d.-]*", uid := work.lower())):
            raise BadInputError(f"{work!r} is no SuttaCentral id. Write mn10, sn12.2 or dhp.")
        book = re.sub(r"[\d.-]+$", "", uid)
        folder = "root/pli/ms/" + _PALI_FOLDERS.get(parts[1], f"sutta/kn/{book}")
        if not (paths := self._root_files(folder, uid, DEEPEST_FOLDER)):
            raise NotFoundError(f"SuttaCentral has no Pāli text {work}. Check its id.")
        return {Path(it).name.partition("_")[0]: [self._file(SUTTACENTRAL, it)] for it in paths}

    def _root_files(self, folder: str, uid: str, depth: int) -> list[str]:
        paths: list[str] = []
        for name in self._names(SUTTACENTRAL, folder):
            own = name.partition("_")[0]
            if name.endswith(".json"):
                paths += [f"{folder}/{name}"] * (_is_within(own, uid) or _is_in_range(uid, own))
            elif depth and (name.startswith("vagga") or _is_within(name, uid) or _is_within(uid, name)):
                paths += self._root_files(f"{folder}/{name}", uid, depth - 1)
            if paths and Path(paths[-1]).name.startswith(f"{uid}_"):
                return paths[-1:]
        return paths

    def _list(self, publisher: Publisher, folder: str) -> list[str]:
        url = f"{self._mirror or 'https://api.github.com'}/repos/{publisher.repository}/contents/{folder}"
        try:
            listed = json.loads(b"".join(self._get(url)))
            return sorted(entry["name"] for entry in listed if re.fullmatch(r"[^./\\][^/\\]*", entry["name"]))
        except (ValueError, TypeError, KeyError) as error:
            raise UnavailableError(f"{url} does not answer with a list of files. Try again later.") from error

    def _download(self, publisher: Publisher, path: str) -> Path:
        self._progress("fetching", self._count, 0)
        url = (
            f"{self._mirror or 'https://raw.githubusercontent.com'}/{publisher.repository}/HEAD/{quote(path)}"
        )
        with (copy := self._folder / Path(path).name).open("wb") as file:
            file.writelines(self._get(url))
        self._count += 1
        return copy

    def _get(self, url: str) -> Iterator[bytes]:
        try:
            with self._http.stream("GET", url, headers=self._headers, follow_redirects=True) as answer:
                _check_refusal(url, answer, has_token=bool(self._headers))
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


def _is_within(part: str, whole: str) -> bool:
    """sn12.2 is within sn12 and sn, and not within sn1."""
    return re.match(re.escape(whole) + (r"(?!\d)" if whole[-1].isdigit() else "(?![a-z])"), part) is not None


def _is_in_range(uid: str, file: str) -> bool:
    """dhp5 is in dhp1-20, and an1.3 in an1.1-10."""
    one, several = re.fullmatch(r"(.*\D)(\d{1,9})", uid), re.fullmatch(r"(.*\D)(\d{1,9})-(\d{1,9})", file)
    return bool(
        one and several and one[1] == several[1] and int(several[2]) <= int(one[2]) <= int(several[3])
    )


def _check_refusal(url: str, answer: httpx2.Response, *, has_token: bool) -> None:
    """GitHub tells of a spent limit with 403 or 429, and says in a header when that ends."""
    status, headers = answer.status_code, answer.headers
    if status == HTTPStatus.NOT_FOUND:
        raise NotFoundError(f"{url} is not there. Check the work's id.")
    if status == HTTPStatus.UNAUTHORIZED and has_token:
        raise BadInputError("GitHub refuses the token. Give one that has not expired, or none.")
    is_spent = headers.get("x-ratelimit-remaining") == "0"
    is_limited = status == HTTPStatus.FORBIDDEN and (is_spent or "retry-after" in headers)
    if not (is_limited or status == HTTPStatus.TOO_MANY_REQUESTS):
        return
    when = "later"
    if re.fullmatch("[0-9]{1,12}", wait := headers.get("retry-after", "")):
        when = f"in {math.ceil(int(wait) / 60)} min"
    elif is_spent and re.fullmatch("[0-9]{1,12}", reset := headers.get("x-ratelimit-reset", "")):
        when = f"in {max(math.ceil((int(reset) - time.time()) / 60), 1)} min"
    advice = "" if has_token else " A token raises the limit: set GITHUB_TOKEN, or give --token."
    whose = "token" if has_token else "address"
    raise UnavailableError(f"GitHub's rate limit for this {whose} is used up. Try again {when}.{advice}")
