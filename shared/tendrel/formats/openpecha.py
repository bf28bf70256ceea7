"""A work's layers as OpenPecha keeps them: an OPF folder, a STAM pecha, or requests to its backend."""

import hashlib
import json
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import yaml

from tendrel.formats.readers.pechas import OTHER_CITATION, VERBATIM
from tendrel.options import Layer, LayerFormat
from tendrel.records import LayerSpan, Section, Work

BASE = "v001"
_NAMES: dict[str, str] = {Layer.QUOTATION: "citation", "citation": OTHER_CITATION}
"""Both of OpenPecha's toolkits call a quotation a citation, and pass over a layer of any unknown name."""
_OPF_NAMES = {"ocr_confidence": "OCRConfidence"}
_STAM_NAMES = _NAMES | {Layer.SABCHE: "sapche"}
_BIBLIOGRAPHIC: dict[str, str] = {Layer.BOOK_TITLE: "title", Layer.AUTHOR: "author"}

Files = Iterator[tuple[str, bytes]]


def layer_files(
    form: LayerFormat, work: Work, text: str, spans: Iterable[LayerSpan], outline: Sequence[Section]
) -> Files:
    """The files of an export, each with its path in a folder that is named for the work."""
    layers: dict[str, list[LayerSpan]] = {}
    for span in spans:
        layers.setdefault(span.layer, []).append(span)
    name = re.sub(r"[^\w-]", "_", work.id)
    about = {"id": work.id} | ({VERBATIM: True} if "\r" in text or text.startswith("\ufeff") else {})
    if form is LayerFormat.BACKEND:
        files = _backend(work, text, layers, outline)
    else:
        files = (_opf if form is LayerFormat.OPF else _stam)(work, about, text, layers)
    folder = f"{name}/{name}.opf" if form is LayerFormat.OPF else name
    return ((f"{folder}/{path}", content) for path, content in files)


def _opf(work: Work, about: dict[str, Any], text: str, layers: dict[str, list[LayerSpan]]) -> Files:
    described = {"title": work.title, "authors": [work.author] if work.author else []}
    yield "meta.yml", _yaml(about | {"source_metadata": {name: it for name, it in described.items() if it}})
    yield f"base/{BASE}.txt", text.encode()
    for layer, spans in layers.items():
        kind = _OPF_NAMES.get(layer) or _camel_case(_NAMES.get(layer, layer))
        annotations = {
            _id(work.id, layer, n): {"span": {"start": it.start, "end": it.end - 1}}
            for n, it in enumerate(spans)
        }
        head = {"id": _id(work.id, layer), "annotation_type": kind, "revision": "00001"}
        yield f"layers/{BASE}/{kind}.yml", _yaml(head | {"annotations": annotations})


def _stam(work: Work, about: dict[str, Any], text: str, layers: dict[str, list[LayerSpan]]) -> Files:
    """OpenPecha's toolkit has no types for tsawa, yigchung and author, which are filed as the others are."""
    described = {
        name: {work.language: it} for name, it in (("title", work.title), ("author", work.author)) if it
    }
    yield "metadata.json", _json(about | described | {"language": work.language})
    yield f"base/{BASE}.txt", text.encode()
    for layer, spans in layers.items():
        kind, group, key = _STAM_NAMES.get(layer, layer), "structure_annotation", "structure_type"
        datum = {"@type": "AnnotationData", "@id": kind}
        data_set = {
            "@type": "AnnotationDataSet",
            "@id": group,
            "keys": [{"@type": "DataKey", "@id": key}],
            "data": [datum | {"key": key, "value": {"@type": "String", "value": kind}}],
        }
        annotations = [
            {
                "@type": "Annotation",
                "@id": _id(work.id, layer, n),
                "target": _selector(it),
                "data": [datum | {"set": group}],
            }
            for n, it in enumerate(spans)
        ]
        resource = {"@type": "TextResource", "@id": BASE, "@include": f"../../base/{BASE}.txt"}
        store = {
            "@type": "AnnotationStore",
            "@id": work.id,
            "resources": [resource],
            "annotationsets": [data_set],
        }
        yield (
            f"layers/{BASE}/{kind}-{_id(layer)[:4].upper()}.json",
            _json(store | {"annotations": annotations}),
        )


def _selector(span: LayerSpan) -> dict[str, Any]:
    begin, end = ({"@type": "BeginAlignedCursor", "value": offset} for offset in (span.start, span.end))
    return {
        "@type": "TextSelector",
        "resource": BASE,
        "offset": {"@type": "Offset", "begin": begin, "end": end},
    }


def _backend(work: Work, text: str, layers: dict[str, list[LayerSpan]], outline: Sequence[Section]) -> Files:
    """A file for each route under /v2/editions/{id}/, with the body of one request on each line."""

    def span(it: LayerSpan | Section) -> dict[str, Any]:
        return {"span": {"start": it.start, "end": it.end}}

    def section(it: Section) -> dict[str, Any]:
        return {
            "title": {work.language: it.title},
            **span(it),
            "subsections": list(map(section, it.sections)),
        }

    lines = [{"start": line.start(), "end": line.end()} for line in re.finditer("\n*[^\n]+\n*", text)]
    yigchungs = [span(it) for it in layers.get(Layer.YIGCHUNG, ()) if it.text]
    bodies: dict[str, Sequence[object]] = {
        "yigchungs": [yigchungs] if yigchungs else [],  # this route takes a list, and refuses an empty one
        "bibliographic": [
            span(it) | {"type": kind}
            for name, kind in _BIBLIOGRAPHIC.items()
            for it in layers.get(name, ())
            if it.text
        ],
        "table-of-contents": [{"sections": list(map(section, outline))}] if outline else [],
        "segmentation": [{"segments": [{"lines": [line], "type": "paragraph"} for line in lines]}],
    }
    yield "content.txt", text.encode()
    for route, requests in bodies.items():
        yield (
            f"{route}.jsonl",
            "".join(f"{json.dumps(body, ensure_ascii=False)}\n" for body in requests).encode(),
        )


def _camel_case(name: str) -> str:
    """An underscore stays wherever the reader could not put it back."""
    return re.sub("(?<=[a-z]{2})_([a-z])", lambda it: it[1].upper(), name.capitalize())


def _id(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:32]


def _yaml(content: object) -> bytes:
    return yaml.dump(
        json.loads(_json(content)), Dumper=yaml.CSafeDumper, allow_unicode=True, sort_keys=False
    ).encode()


def _json(content: object) -> bytes:
    return json.dumps(content, ensure_ascii=False, indent=1).encode()
