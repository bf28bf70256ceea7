"""OpenPecha's folders, OPF and STAM, with their layers. A pecha of several base texts is one work."""

import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from tendrel.errors import BadInputError
from tendrel.formats.markup import parse_json, read_yaml
from tendrel.formats.parts import Part, SourceFile
from tendrel.options import Layer

VERBATIM = "tendrel_verbatim"
"""Set in an export whose offsets count carriage returns, or a byte-order mark."""
OTHER_CITATION = "other_citation"
"""An export's name for a layer `citation` that is not the quotations."""
_NAMES: dict[str, str] = {
    "citation": Layer.QUOTATION,
    OTHER_CITATION: "citation",
    "sapche": Layer.SABCHE,
    "chapter_title": Layer.CHAPTER,
    "ocrconfidence": "ocr_confidence",
}

_NULLS = ("", "null", "~", "None")

Spans = Iterator[tuple[int, int, dict[str, Any]]]
"""Each span's start and end, and what else its annotation says."""


def is_pecha(folder: Path) -> bool:
    return (folder / "base").is_dir() and any(
        it.name.lower() in ("meta.yml", "metadata.json", "layers") for it in folder.iterdir()
    )


def read(source: SourceFile) -> Iterator[Part]:
    folder = source.path
    meta = _metadata(source)
    whole = Part(_first(meta.get("id")) or folder.resolve().name.removesuffix(".opf"), cites_work=True)
    for about in (it for it in (meta.get("source_metadata"), meta) if isinstance(it, dict)):
        whole.describe(
            title=_first(about.get("title")), author=_first(about.get("authors") or about.get("author"))
        )
    whole.layers = {}
    whole.notes += _restrictions(folder, _mapping(meta.get("source_metadata")))
    volumes = {name: _read_base(source, base, meta) for name, base in _bases(folder, meta).items()}
    # Each volume counts its pages anew, and one without pages must not seem to be the last page of another.
    has_volumes = any(part.marks for part in list(volumes.values())[:-1])
    for name, part in volumes.items():
        if has_volumes:
            pages = [(offset, f"vol.{name} {page}") for offset, page in part.marks]
            part.marks = [(0, f"vol.{name}")] * (not pages or pages[0][0] > 0) + pages
        whole.notes += part.notes
        whole.end_line()
        whole.append(part)
    yield whole


def _restrictions(folder: Path, about: dict[str, Any]) -> list[str]:
    """BDRC's terms of access. Which label stands for them is the librarian's choice."""
    access = str(about.get("access")).rpartition("/")[2]
    terms = [access] * (access not in (*_NULLS, "AccessOpen"))
    terms += ["restricted in China"] * (str(about.get("restrictedInChina")).lower() == "true")
    advice = "That gives the work no access label. Give it one, unless everyone may read it."
    return [f"{folder.name} says that it is {' and '.join(terms)}. {advice}"] if terms else []


def _bases(folder: Path, meta: dict[str, Any]) -> dict[int, Path]:
    """The base texts by their volumes' numbers. Newer pechas name them at random, and list their order."""
    files = sorted(
        it for it in (folder / "base").iterdir() if it.suffix.lower() == ".txt" and it.name[0] != "."
    )
    listed = [_mapping(_mapping(meta.get("bases")).get(file.stem)) for file in files]
    for names in (
        [_mapping(it.get("source_metadata")).get("volume_number") for it in listed],
        [it.get("order") for it in listed],
        [file.stem[1:] for file in files if file.stem[0] == "v"],
    ):
        numbers = [int(name) for name in map(str, names) if re.fullmatch(r"\d{1,6}", name)]
        if len(set(numbers)) == len(files):
            return dict(sorted(zip(numbers, files, strict=True)))
    return dict(enumerate(files, 1))


def _read_base(source: SourceFile, base: Path, meta: dict[str, Any]) -> Part:
    part = Part(source.path.name)
    part.write(_verbatim(base) if meta.get(VERBATIM) else source._replace(path=base).text())
    files = {file: _kind(file) for file in sorted((source.path / "layers" / base.stem).glob("[!.]*"))}
    # An older `Citation` beside `Quotation` is not the quotations.
    names = _NAMES | ({"citation": "citation"} if Layer.QUOTATION in files.values() else {})
    for file, kind in files.items():
        if reader := _READERS.get(file.suffix.lower()):
            _add_layer(part, names.get(kind, kind), source._replace(path=file), reader)
    if part.marks and "version" in files.values():
        part.notes.append(
            f"{source.path} has other editions' readings, and its pages may count in the text of one. They "
            "are cited as if they counted in the base text."
        )
    return part


def _mapping(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def _metadata(source: SourceFile) -> dict[str, Any]:
    files = {it.name.lower(): source._replace(path=it) for it in source.path.iterdir()}
    opf, stam = files.get("meta.yml"), files.get("metadata.json")
    meta = read_yaml(opf) if opf else parse_json(stam.text(), stam.path) if stam else {}
    return _mapping(meta)


def _first(value: object) -> str | None:
    """The first of a list of names, or of one name in several languages."""
    if isinstance(value, dict):
        value = value.get("bo") or list(value.values())
    if isinstance(value, list):
        value = value[0] if value else None
    return value if isinstance(value, str) else None


def _verbatim(path: Path) -> str:
    try:
        return path.read_bytes().decode()
    except UnicodeError as error:
        raise BadInputError(f"{path} is no longer the UTF-8 text that its layers count in.") from error


def _kind(file: Path) -> str:
    """A layer's kind, by its file's name, since the type that the file gives inside is often wrong."""
    kind = file.stem.rpartition("-")[0] or file.stem if file.suffix.lower() == ".json" else file.stem
    return re.sub("[^a-z0-9]+", "_", re.sub("(?<=[a-z])(?=[A-Z])", "_", kind).lower())


def _add_layer(
    part: Part, name: str, source: SourceFile, reader: Callable[[SourceFile, Part], Spans]
) -> None:
    try:
        for start, end, about in reader(source, part):
            if not 0 <= start <= end <= part.length:
                raise BadInputError(
                    f"{source.path} has a span, {start} to {end}, that is reversed or outside its text of "
                    f"{part.length:,} code points. Mend it, or remove that layer's file."
                )
            part.mark(name, start, end)
            if name == "pagination":
                part.marks.append((start, _page(about) or f"seq.{len(part.marks) + 1}"))
    except (AttributeError, LookupError, TypeError, ValueError, OverflowError) as error:
        raise BadInputError(
            f"{source.path} is not a layer: it has an annotation without a span ({error!r})."
        ) from error
    part.marks.sort(key=lambda mark: mark[0])


def _page(about: dict[str, Any]) -> str | None:
    """A page's own number, or else its image's. OCR, HFML and Pedurma pechas give only the image."""
    fields = _mapping(about.get("metadata")) | about
    known = {name: str(it) for name, it in fields.items() if str(it) not in _NULLS}
    if known.get("page_index", "0b") != "0b":  # the toolkit's sign of a folio that is not known
        return known["page_index"]
    if "imgnum" in known:
        return f"img.{known['imgnum']}"
    # BDRC's images are named for their volume and four digits.
    image = re.search(r"(\d{4})\.(?:jpe?g|tiff?|png)$", known.get("reference", ""), re.IGNORECASE)
    return f"img.{int(image[1])}" if image else None


def _opf_spans(source: SourceFile, part: Part) -> Spans:
    """Ends are inclusive."""
    annotations = (read_yaml(source) or {}).get("annotations") or []
    for it in annotations.values() if isinstance(annotations, dict) else annotations:
        yield int(it["span"]["start"]), int(it["span"]["end"]) + 1, it


def _stam_spans(source: SourceFile, part: Part) -> Spans:
    """The file that a store includes is not opened: a layer lies in the folder of its base text."""
    store = parse_json(source.text(), source.path)
    data = {it.get("@id"): it for group in store.get("annotationsets", []) for it in group.get("data", [])}

    def offset(cursor: dict[str, Any]) -> int:
        return (
            int(cursor["value"]) + {"BeginAlignedCursor": 0, "EndAlignedCursor": part.length}[cursor["@type"]]
        )

    for annotation in store.get("annotations", []):
        target, own = annotation["target"], (data.get(it.get("@id"), it) for it in annotation.get("data", []))
        about = {it.get("key"): _mapping(it.get("value")).get("value") for it in own}
        for selector in target.get("selectors", [target]):
            if selector["@type"] == "TextSelector":
                yield offset(selector["offset"]["begin"]), offset(selector["offset"]["end"]), about
            elif "offset" in selector:
                raise BadInputError(
                    f"{source.path} has offsets in a {selector['@type']!r}. Only a TextSelector's are read."
                )


_READERS = {".yml": _opf_spans, ".yaml": _opf_spans, ".json": _stam_spans}
