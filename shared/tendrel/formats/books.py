"""From files, folders and archives to books. Every format comes through here.

All files are read before any book is handed on, so that a work's parts can be joined, and a work whose files
conflict or are broken is withheld whole. Meanwhile the parts wait on disk.
"""

import os
import pickle
import re
import shutil
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import pairwise
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile
from typing import Any, NamedTuple, Self

from pydantic import ValidationError

from tendrel.errors import BadInputError, TendrelError, explain
from tendrel.formats import archives
from tendrel.formats.catalogues import read_catalogue
from tendrel.formats.finding import READERS, TABLES, find, format_of
from tendrel.formats.parts import OtherFormatError, Part, Source
from tendrel.formats.plain import check_encoding
from tendrel.names import work_key
from tendrel.options import BookFormat
from tendrel.progress import Progress, unwatched
from tendrel.records import Work
from tendrel.requests import Book, Details
from tendrel.texts import check_text

_PACKED = (BookFormat.EPUB, BookFormat.DOCX)


class Refusal(NamedTuple):
    name: str
    """Of the file, or of the work."""
    error: TendrelError


@dataclass(frozen=True)
class _Entry:
    work: str | None
    order: tuple[int | str, ...] | None
    reach: tuple[int | str, ...] | None
    begins_work: bool
    volume: int | None
    path: Path
    form: BookFormat
    place: int
    """In the spool."""


class Delivery:
    """The books in some files. Whatever cannot be used is added to `refusals`, and the rest goes on."""

    def __init__(self, encoding: str | None = None, form: BookFormat | None = None) -> None:
        check_encoding(encoding)
        self._encoding, self._form = encoding, form
        self._scratch, self._spool = TemporaryDirectory(prefix="tendrel-"), TemporaryFile()  # noqa: SIM115
        self._shown: list[tuple[str, str]] = []
        """Scratch folders, and what a message has in place of each."""
        self._works: dict[str, list[_Entry]] = {}
        self.catalogue: dict[str, tuple[str, Details]] = {}
        """By `work_key`: each work's id there, and its details."""
        self.refusals: list[Refusal] = []
        self.notes: list[str] = []

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._spool.close()
        self._scratch.cleanup()

    def __len__(self) -> int:
        return len(self._works)

    def read(
        self, paths: Iterable[Path], progress: Progress = unwatched, *, within: Path | None = None
    ) -> Self:
        """Messages name files from the folder that they are `within`."""
        if within:
            self._shown.append((f"{within}/", ""))
        files = list(
            {file.resolve(): (file, file == path) for path in paths for file in self._find(path)}.values()
        )
        entries, broken = [], set()
        for done, (file, is_named) in enumerate(files):
            progress("reading", done, len(files))
            try:
                entries += self._read(file, is_named)
            except (TendrelError, OSError) as error:
                self._refuse(file, error)
                broken.add(work_key(re.sub(r"_\d+$", "", file.stem)))
        if not (entries or self.catalogue or self.refusals):
            self._refuse(
                "", BadInputError("None of these files holds a book in a format that Tendrel reads.")
            )
        by_work = defaultdict(list)
        for entry in self._continued(entries):
            by_work[work_key(entry.work or "")].append(entry)
        for key, own in by_work.items():
            try:
                self._works[key] = _in_order(own, is_broken=key in broken)
            except BadInputError as error:
                self._refuse(own[0].work, error)
        return self

    def keep(self, works: Iterable[str]) -> None:
        """Only these of a volume's works."""
        self.notes.clear()
        self._works = {key: self._works[key] for key in map(work_key, works) if key in self._works}

    def works(self) -> Iterator[Part]:
        for entries in self._works.values():
            if whole := self._whole(entries, entries[0].work):
                yield whole

    def books(self, **given: Any) -> Iterator[Book]:
        """What is `given` overrules the catalogue, and that the files."""
        if "id" in given and len(self) > 1:
            raise BadInputError(
                f"An id names one book, and these files hold {len(self)}. Give them one at a time."
            )
        for key, entries in self._works.items():
            if not (whole := self._whole(entries, given.get("id", entries[0].work))):
                continue
            listed = self.catalogue.get(work_key(whole.work or ""), self.catalogue.get(key))
            layered = whole.details, listed[1].model_dump(exclude_unset=True) if listed else {}, given
            fields = {name: value for details in layered for name, value in details.items()}
            fields["metadata"] = {
                name: it for details in layered for name, it in details.get("metadata", {}).items()
            }
            marks = [{"offset": offset, "ref": ref} for offset, ref in whole.marks]
            try:
                yield Book.model_validate(
                    fields | {"id": whole.work, "text": whole.text, "marks": marks, "layers": whole.layers}
                )
            except ValidationError as error:
                self._refuse(whole.work, BadInputError(f"{entries[0].path}: {explain(error)}"))

    def other_entries(self, stored: Iterable[Work]) -> list[tuple[str, Details]]:
        """The catalogue's entries for those of a library's works that are not among these books."""
        keys = {work_key(work.id) for work in stored} - self._works.keys()
        return [entry for key, entry in self.catalogue.items() if key in keys]

    def _find(self, path: Path) -> list[Path]:
        try:
            found = list(find(self._unpacked(path) if archives.is_archive(path) else path))
            if not found:
                raise BadInputError(
                    f"{path} holds no file of a format that Tendrel reads. Name the files themselves."
                )
        except (TendrelError, OSError) as error:
            self._refuse(path, error)
            return []
        return found

    def _unpacked(self, path: Path) -> Path:
        folder = Path(self._scratch.name, str(len(self._shown)), path.name)
        self._shown.append((str(folder), str(path)))
        archives.unpack(path, folder)
        return folder

    def _read(self, file: Path, is_named: bool) -> list[_Entry]:
        source = Source(file, self._encoding)
        if file.suffix.lower() in TABLES:
            self.catalogue |= {work_key(work): (work, it) for work, it in read_catalogue(source).items()}
            return []
        form = self._form or format_of(source)
        if is_packed := form in _PACKED and not file.is_dir():
            source = Source(self._unpacked(file))
        entries = []
        try:
            for part in READERS[form](source):
                where = part.order, part.reach, part.begins_work, part.volume
                entries.append(_Entry(part.work, *where, file, form, self._spool.seek(0, os.SEEK_END)))
                pickle.dump(part, self._spool)
        except OtherFormatError as error:
            if is_named:
                raise BadInputError(
                    f"{file} holds no book: XML must be TEI, and JSON the segments of BuddhaNexus or "
                    "DharmaNexus."
                ) from error
        finally:
            if is_packed:
                shutil.rmtree(source.path)
        if is_named and not entries:
            raise BadInputError(f"{file} has no text in the format {form}. Is it empty, or in another?")
        return entries

    def _continued(self, entries: list[_Entry]) -> Iterator[_Entry]:
        """What stands before a volume's first work belongs to the last of the volume before."""
        last: dict[tuple[Path, int], str] = {}
        yield from (entry for entry in entries if entry.volume is None)
        for entry in sorted((it for it in entries if it.volume is not None), key=lambda it: it.order or ()):
            volume = entry.volume or 0
            if not (work := entry.work or last.get((entry.path.parent, volume - 1))):
                work = entry.path.stem
                self.notes.append(
                    f"{entry.path.name} begins inside a work. Without the volume before, that is {work}."
                )
            last[entry.path.parent, volume] = work
            yield replace(entry, work=work)

    def _whole(self, entries: list[_Entry], work: str | None) -> Part | None:
        whole, has_volumes = Part(work), len({entry.volume for entry in entries}) > 1
        try:
            for entry in entries:
                self._spool.seek(entry.place)
                part: Part = pickle.load(self._spool)
                prefix = f"{work} " * part.cites_work + f"vol.{part.volume} " * has_volumes
                part.marks = [(offset, prefix + ref) for offset, ref in part.marks]
                whole.layers = whole.layers or (None if part.layers is None else {})
                whole.append(part)
            check_text(whole.text, str(entries[0].path) + f" ({work})" * (work != entries[0].path.stem))
        except TendrelError as error:
            self._refuse(work, error)
            return None
        return whole

    def _refuse(self, name: object, error: TendrelError | OSError) -> None:
        if isinstance(error, OSError):
            error = BadInputError(
                f"{error.filename or name} cannot be read: {error.strerror}. Check the path."
            )
        name, message = str(name), str(error)
        for path, shown in reversed(self._shown):
            name, message = name.replace(path, shown), message.replace(path, shown)
        self.refusals.append(Refusal(name, type(error)(message)))


def _in_order(entries: list[_Entry], *, is_broken: bool) -> list[_Entry]:
    for one, other in pairwise(entries := sorted(entries, key=lambda it: (it.form, it.order or ()))):
        if not _follows(one, other):
            raise BadInputError(
                f"{one.path} and {other.path} would both be {one.work}, so neither is taken. "
                "Give one at a time, with an id of its own."
            )
    if is_broken:
        raise BadInputError(f"{entries[0].work} is not taken, since another of its files cannot be read.")
    return entries


def _follows(one: _Entry, other: _Entry) -> bool:
    """Whether two parts are one work going on, and not two copies of it."""
    if one.form != other.form or one.order is None or other.order is None or other.order == one.order:
        return False
    if one.path == other.path:
        return True
    is_same_volume = one.volume is not None and one.volume == other.volume
    return not (other.begins_work or is_same_volume or other.order < (one.reach or one.order))


def read_one(path: Path, encoding: str | None = None) -> Book:
    with Delivery(encoding) as delivery:
        if len(delivery.read([path])) > 1:
            raise BadInputError(f"{path} holds {len(delivery)} works. Give a file with one.")
        books = list(delivery.books())
    if delivery.refusals or not books:
        raise delivery.refusals[0].error if delivery.refusals else BadInputError(f"{path} holds no book.")
    return books[0]
