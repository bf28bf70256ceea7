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
from functools import cache, partial
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile
from typing import Any, NamedTuple, Self

from pydantic import ValidationError

from tendrel.errors import BadInputError, TendrelError, explain
from tendrel.formats import archives, foreign
from tendrel.formats.budget import Budget
from tendrel.formats.catalogues import Catalogue, Listing, no_catalogue, overlaid, possible_ids
from tendrel.formats.finding import READERS, TABLES, WORKBOOKS, find, format_by_suffix, format_of, may_be_book
from tendrel.formats.joining import Entry, carry_page, in_order, reaching_into
from tendrel.formats.parts import OtherFormatError, Part, SourceFile
from tendrel.formats.plain import check_encoding
from tendrel.formats.readers.documents import WEB_PAGES
from tendrel.formats.schemes import likely_scheme
from tendrel.formats.sheets import is_called_catalogue, sheets_of
from tendrel.language import Language, declared_by, main_language
from tendrel.options import BookFormat
from tendrel.records import PassedOver
from tendrel.requests import Book, Description
from tendrel.runtime.progress import Progress, no_progress
from tendrel.text.ids import work_key
from tendrel.text.limits import check_text

_PACKED = (BookFormat.EPUB, BookFormat.DOCX)
_ROMANISATIONS = {BookFormat.WYLIE: "Wylie", BookFormat.ACIP: "ACIP"}


class Refusal(NamedTuple):
    name: str
    """The name of the file, or the id of the work."""
    error: TendrelError


class _File(NamedTuple):
    source: SourceFile
    is_named: bool
    """Whether it was given itself, and not found in a folder or an archive."""
    is_catalogue: bool
    """Whether it was given as a catalogue."""


class Delivery:
    """The books in some files. Whatever cannot be used is added to `refusals`, and the rest goes on.

    `aliases` is the library's setting. With a `budget`, all the files share it, and are refused together if
    they exceed it. Without one, each archive or document on disk has its own. `language` is that of Latin
    letters, and overrules the catalogues and the formats.
    """

    def __init__(
        self,
        encoding: str | None = None,
        form: BookFormat | None = None,
        *,
        aliases: bool = True,
        budget: Budget | None = None,
        language: Language | None = None,
    ) -> None:
        check_encoding(encoding)
        self._encoding, self._form, self._language = encoding, form, language
        self._scratch, self._spool = TemporaryDirectory(prefix="tendrel-"), TemporaryFile()  # noqa: SIM115
        self._shown: list[tuple[str, str]] = []
        """Scratch folders, and what a message has in place of each."""
        self._works: dict[str, list[Entry]] = {}
        self._budget = budget
        self.key = partial(work_key, aliases=aliases)
        self._catalogue = Catalogue(self.key)
        self._bad_catalogues: list[str] = []
        self._headerless_tables: dict[str, tuple[Path, set[str]]] = {}
        """Tables without a catalogue's header: each one's file, and the cells that might be ids."""
        self._offered: set[str] = set()
        """The keys of all the works that the files may hold, refused or not."""
        self.catalogue: dict[str, Listing] = {}
        """The catalogues' rows, by the `key` of each work."""
        self.refusals: list[Refusal] = []
        self.passed_over: list[PassedOver] = []
        self.notes: list[str] = []

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._spool.close()
        self._scratch.cleanup()

    def __len__(self) -> int:
        return len(self._works)

    def read(
        self,
        paths: Iterable[Path],
        progress: Progress = no_progress,
        *,
        within: Path | None = None,
        catalogues: Iterable[Path] = (),
    ) -> Self:
        """Messages name files from the folder that they are `within`. `catalogues` must be catalogues."""
        if within:
            self._shown.append((f"{within}/", ""))
        found = [file for path in paths for file in self._find(path)]
        found += [_File(SourceFile(it, self._encoding, self._budget), True, True) for it in catalogues]
        files = list({os.path.realpath(file.source.path): file for file in found}.values())
        # A catalogue may declare the language by which a book's format is told.
        files.sort(key=lambda file: not (file.is_catalogue or file.source.path.suffix.lower() in TABLES))
        if self._budget:
            archives.check_room(_zipped(file.source.path for file in files), self._budget)
        entries, broken = [], set()
        for done, file in enumerate(files):
            progress("reading", done, len(files))
            try:
                entries += [] if self._read_tables(file) else self._read(file)
            except (TendrelError, OSError) as error:
                self._refuse(file.source.path, error)
                broken.add(file.source.path)
        entries = list(self._continued(entries))
        self._offered = {self.key(it.work or "") for it in entries} | {self.key(it.stem) for it in broken}
        self._check_strays(entries)
        self.notes += map(self._public, self._catalogue.notes)
        public = cache(self._public)
        self.catalogue = {
            key: it._replace(file=public(it.file)) for key, it in self._catalogue.listings.items()
        }
        if not (entries or self.catalogue or self.refusals):
            self._refuse(
                "", BadInputError("None of these files holds a book in a format that Tendrel reads.")
            )
        if entries and self._bad_catalogues:
            cause = f"No book is taken, since {self._bad_catalogues[0]} may be a catalogue that restricts it."
            self._refuse(self._bad_catalogues[0], BadInputError(cause))
        else:
            self._join(entries, broken)
        return self

    def keep(self, works: Iterable[str]) -> None:
        """Keep only these works. Their ids are a publisher's numbers, so aliases always apply."""
        self.notes.clear()
        by_number = {work_key(key): key for key in self._works}
        kept = (by_number[number] for number in map(work_key, works) if number in by_number)
        self._works = {key: self._works[key] for key in kept}
        self._offered = set(self._works)

    def offered(self) -> set[str]:
        """The keys of the works that the files hold, or would hold if they could be read."""
        return self._offered

    def require_single_book(self, work: str) -> None:
        """Check that the files hold only one book, so that it can be given this id."""
        if len(self) > 1:
            raise BadInputError(
                f"An id names one book, and these files hold {len(self)}. Give them one at a time."
            )

    def works(self) -> Iterator[Part]:
        for entries in self._works.values():
            if whole := self._whole(entries, entries[0].work):
                yield whole

    def books(self, **given: Any) -> Iterator[Book]:
        """What is `given` overrules the catalogue. What the files say of themselves is kept apart."""
        if "id" in given:
            self.require_single_book(given["id"])
        for key, entries in self._works.items():
            if not (whole := self._whole(entries, given.get("id", entries[0].work))):
                continue
            own = {
                name: whole.details.pop(name) for name in Description.model_fields if name in whole.details
            }
            rows = (self.catalogue.get(it) for it in (key, self.key(whole.work or "")))
            listed = (row.details.model_dump(exclude_unset=True) for row in rows if row)
            fields = overlaid(whole.details, *listed, given) | ({"file_details": own} if own else {})
            if whole.language:
                fields["language"] = whole.language
            marks = [{"offset": offset, "ref": ref} for offset, ref in whole.marks]
            try:
                yield Book.model_validate(
                    fields | {"id": whole.work, "text": whole.text, "marks": marks, "layers": whole.layers}
                )
            except ValidationError as error:
                self._refuse(whole.work, BadInputError(f"{entries[0].path}: {explain(error)}"))

    def _find(self, path: Path) -> list[_File]:
        budget = self._budget
        try:
            if archives.is_archive(path):
                budget = SourceFile(path, budget=budget).unpack_budget()
                found = list(find(self._unpacked(path, budget), self._pass_over))
                archives.check_room(_zipped(found), budget)
            else:
                found = list(find(path, self._pass_over))
            if not found:
                raise BadInputError(
                    f"{path} holds no file of a format that Tendrel reads. Name the files themselves."
                )
        except (TendrelError, OSError) as error:
            self._refuse(path, error)
            return []
        return [_File(SourceFile(file, self._encoding, budget), file == path, False) for file in found]

    def _unpacked(self, path: Path, budget: Budget) -> Path:
        folder = Path(self._scratch.name, str(len(self._shown)), path.name)
        self._shown.append((str(folder), str(path)))
        archives.unpack(path, folder, budget)
        return folder

    def _read_tables(self, file: _File) -> bool:
        """Take the catalogues in a file, and say whether it is a table, and so no book."""
        path = file.source.path
        try:
            sheets = sheets_of(file.source, is_table=file.is_catalogue)
            strays = [sheet for sheet in sheets if not self._catalogue.add(sheet)]
            is_table = bool(sheets) and not sheets[0].may_be_book
            if is_table and (file.is_named or is_called_catalogue(path)) and len(strays) == len(sheets):
                raise no_catalogue(path)
        except (TendrelError, OSError) as error:
            self._refuse_catalogue(path, error)
            return True
        for sheet in strays:
            self._headerless_tables[sheet.name] = path, possible_ids(sheet)
            if is_table:
                self._pass_over(sheet.name, "a table without a column named id, so nothing in it is applied")
        return is_table

    def _check_strays(self, entries: list[Entry]) -> None:
        """A table that lists these very books is their catalogue, in whatever language its header is."""
        files = {self.key(entry.work or ""): entry.path for entry in entries}
        for name, (path, cells) in self._headerless_tables.items():
            if listed := [cell for cell in cells if files.get(self.key(cell), path) != path]:
                self._refuse_catalogue(path, no_catalogue(name, f"lists {min(listed)}"))

    def _read(self, file: _File) -> list[Entry]:
        path = file.source.path
        source = file.source._replace(language=self._declared(path.stem))
        if not (file.is_named or may_be_book(path)):
            self._pass_over(path, _why_passed_over(path))
            return []
        if not path.is_dir():
            expected = self._form or format_by_suffix(path)
            foreign.check_readable(path, may_be_packed=expected in (*_PACKED, BookFormat.JSONL))
        form = self._form or format_of(source)
        if is_packed := form in _PACKED and not path.is_dir():
            source = SourceFile(self._unpacked(path, source.unpack_budget()))
        entries = []
        try:
            for part in READERS[form](source):
                where = part.order, part.reach, part.begins_work, part.volume
                entries.append(Entry(part.work, *where, path, form, self._spool.seek(0, os.SEEK_END)))
                pickle.dump(part, self._spool)
                self.notes += [it for it in map(self._public, part.notes) if it not in self.notes]
        except OtherFormatError as error:
            if file.is_named:
                raise BadInputError(
                    f"{path} holds no book: XML must be TEI, and JSON the segments of BuddhaNexus or "
                    "DharmaNexus, or a root file of SuttaCentral."
                ) from error
            self._pass_over(path, "XML that is not TEI, or JSON that is not segments")
            return []
        finally:
            if is_packed:
                shutil.rmtree(source.path)
        if not entries:
            if file.is_named:
                raise BadInputError(f"{path} has no text in the format {form}. Is it empty, or in another?")
            self._pass_over(path, f"without any text in the format {form}")
        return entries

    def _declared(self, *works: str | None) -> Language | None:
        rows = (self._catalogue.listings.get(self.key(work or "")) for work in works)
        listed = (declared_by(row.details.metadata.get("language")) for row in rows if row)
        return self._language or next(filter(None, listed), None)

    def _join(self, entries: list[Entry], broken: set[Path]) -> None:
        by_work, cut = defaultdict(list), set(map(self.key, reaching_into(broken, entries)))
        for entry in entries:
            by_work[self.key(entry.work or "")].append(entry)
        for key, own in by_work.items():
            try:
                if key in cut:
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
                carry_page(whole, part)
                whole.append(part)
            name = str(entries[0].path) + f" ({work})" * (work != entries[0].path.stem)
            declared = self._declared(work, entries[0].work) or whole.language
            check_text(whole.text, name, declared)
            whole.language = declared if declared and declared.is_declared else None
            if whole.language and (found := main_language(whole.text, declared)) is not declared:
                cause = "in whose script most of it is"
                if romanisation := _ROMANISATIONS.get(entries[0].form):
                    cause = f"since it is in {romanisation}, though declared as {whole.language.english_name}"
                self.notes.append(f"{work} is taken as {found.english_name}, {cause}.")
                whole.language = None
            if whole.language and (scheme := likely_scheme(whole.text)):
                self.notes.append(
                    f"{work} looks like {scheme}, but is read as IAST. If it is not IAST, give it again as "
                    "a text file, and name its scheme as the format."
                )
        except TendrelError as error:
            self._refuse(work, error)
            return None
        return whole

    def _refuse(self, name: object, error: TendrelError | OSError) -> None:
        if self._budget and self._budget.is_exceeded:
            raise error
        if isinstance(error, OSError):
            error = BadInputError(
                f"{error.filename or name} cannot be read: {error.strerror}. Check the path."
            )
        self.refusals.append(Refusal(self._public(name), type(error)(self._public(error))))

    def _refuse_catalogue(self, path: Path, error: TendrelError | OSError) -> None:
        self._refuse(path, error)
        self._bad_catalogues.append(str(path))

    def _pass_over(self, file: object, reason: str) -> None:
        self.passed_over.append(PassedOver(file=self._public(file), reason=reason))

    def _public(self, message: object) -> str:
        """The message, with files named as their sender knows them and not by the scratch folders."""
        text = str(message)
        for path, shown in reversed(self._shown):
            text = text.replace(path, shown)
        return text.encode(errors="replace").decode()


def _why_passed_over(path: Path) -> str:
    if archives.is_archive(path):
        return "an archive inside a folder or another archive, which is read only if it is given itself"
    if path.suffix.lower() in WEB_PAGES:
        return "a web page inside a folder or an archive, which is read only if it is given itself"
    return foreign.why_unread(path)


def _zipped(files: Iterable[Path]) -> Iterator[Path]:
    return (it for it in files if format_by_suffix(it) in _PACKED or it.suffix.lower() in WORKBOOKS)


def read_one(path: Path, encoding: str | None = None, language: Language | None = None) -> Book:
    with Delivery(encoding, language=language) as delivery:
        if len(delivery.read([path])) > 1:
            raise BadInputError(f"{path} holds {len(delivery)} works. Give a file with one.")
        books = list(delivery.books())
    if delivery.refusals or not books:
        raise delivery.refusals[0].error if delivery.refusals else BadInputError(f"{path} holds no book.")
    return books[0]
