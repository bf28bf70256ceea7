"""From files, folders and archives to books. Every format comes through here.

All files are read before any book is handed on, so that a work's parts can be joined, and a work whose files
conflict or are broken is withheld whole. Meanwhile the parts wait on disk.
"""

import os
import pickle
import shutil
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile
from typing import Any, NamedTuple, Self

from pydantic import ValidationError

from tendrel.errors import BadInputError, TendrelError, explain
from tendrel.formats import archives
from tendrel.formats.catalogues import read_catalogue
from tendrel.formats.finding import READERS, TABLES, find, format_of
from tendrel.formats.joining import Entry, in_order, reaching_into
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


class Delivery:
    """The books in some files. Whatever cannot be used is added to `refusals`, and the rest goes on."""

    def __init__(self, encoding: str | None = None, form: BookFormat | None = None) -> None:
        check_encoding(encoding)
        self._encoding, self._form = encoding, form
        self._scratch, self._spool = TemporaryDirectory(prefix="tendrel-"), TemporaryFile()  # noqa: SIM115
        self._shown: list[tuple[str, str]] = []
        """Scratch folders, and what a message has in place of each."""
        self._works: dict[str, list[Entry]] = {}
        self._given_key: str | None = None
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
                broken.add(file)
        if not (entries or self.catalogue or self.refusals):
            self._refuse(
                "", BadInputError("None of these files holds a book in a format that Tendrel reads.")
            )
        if entries and (catalogues := sorted(it for it in broken if it.suffix.lower() in TABLES)):
            cause = "No book is taken without its catalogue, which may restrict access to it."
            self._refuse(catalogues[0], BadInputError(cause))
        else:
            self._join(list(self._continued(entries)), broken)
        return self

    def keep(self, works: Iterable[str]) -> None:
        """Only these of a volume's works."""
        self.notes.clear()
        self._works = {key: self._works[key] for key in map(work_key, works) if key in self._works}

    def name_one(self, work: str) -> None:
        """Check that an id can be given."""
        if len(self) > 1:
            raise BadInputError(
                f"An id names one book, and these files hold {len(self)}. Give them one at a time."
            )
        self._given_key = work_key(work)

    def works(self) -> Iterator[Part]:
        for entries in self._works.values():
            if whole := self._whole(entries, entries[0].work):
                yield whole

    def books(self, **given: Any) -> Iterator[Book]:
        """What is `given` overrules the catalogue, and that the files."""
        if "id" in given:
            self.name_one(given["id"])
        for key, entries in self._works.items():
            if not (whole := self._whole(entries, given.get("id", entries[0].work))):
                continue
            listed = self.catalogue.get(work_key(whole.work or ""), self.catalogue.get(key))
            fields = _overlaid(
                whole.details, listed[1].model_dump(exclude_unset=True) if listed else {}, given
            )
            marks = [{"offset": offset, "ref": ref} for offset, ref in whole.marks]
            try:
                yield Book.model_validate(
                    fields | {"id": whole.work, "text": whole.text, "marks": marks, "layers": whole.layers}
                )
            except ValidationError as error:
                self._refuse(whole.work, BadInputError(f"{entries[0].path}: {explain(error)}"))

    def other_entries(self, stored: Iterable[Work]) -> list[tuple[str, Details]]:
        """The catalogue's entries for those of a library's works that are not among these books."""
        keys = {work_key(work.id) for work in stored} - {*self._works, self._given_key}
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

    def _read(self, file: Path, is_named: bool) -> list[Entry]:
        source = Source(file, self._encoding)
        if file.suffix.lower() in TABLES:
            for work, details in read_catalogue(source).items():
                _, earlier = self.catalogue.get(key := work_key(work), (work, Details()))
                fields = _overlaid(*(it.model_dump(exclude_unset=True) for it in (earlier, details)))
                self.catalogue[key] = work, Details(**fields)
            return []
        form = self._form or format_of(source)
        if is_packed := form in _PACKED and not file.is_dir():
            source = Source(self._unpacked(file))
        entries = []
        try:
            for part in READERS[form](source):
                where = part.order, part.reach, part.begins_work, part.volume
                entries.append(Entry(part.work, *where, file, form, self._spool.seek(0, os.SEEK_END)))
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

    def _join(self, entries: list[Entry], broken: set[Path]) -> None:
        by_work, partial = defaultdict(list), set(reaching_into(broken, entries))
        for entry in entries:
            by_work[work_key(entry.work or "")].append(entry)
        for key, own in by_work.items():
            try:
                if key in partial:
                    raise BadInputError(
                        f"{own[0].work} is not taken, since another of its files cannot be read."
                    )
                self._works[key] = in_order(own)
            except BadInputError as error:
                self._refuse(own[0].work, error)

    def _continued(self, entries: list[Entry]) -> Iterator[Entry]:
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

    def _whole(self, entries: list[Entry], work: str | None) -> Part | None:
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


def _overlaid(*layered: dict[str, Any]) -> dict[str, Any]:
    """Later details overrule earlier ones, field by field and in the metadata key by key."""
    metadata = {name: it for details in layered for name, it in details.get("metadata", {}).items()}
    return {name: it for details in layered for name, it in details.items()} | {"metadata": metadata}


def read_one(path: Path, encoding: str | None = None) -> Book:
    with Delivery(encoding) as delivery:
        if len(delivery.read([path])) > 1:
            raise BadInputError(f"{path} holds {len(delivery)} works. Give a file with one.")
        books = list(delivery.books())
    if delivery.refusals or not books:
        raise delivery.refusals[0].error if delivery.refusals else BadInputError(f"{path} holds no book.")
    return books[0]
