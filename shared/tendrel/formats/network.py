"""The network of works as GraphML, for Gephi, Cytoscape or NetworkX."""

import re
from collections.abc import Callable, Iterator, Sequence
from xml.etree.ElementTree import Element, SubElement, tostring

from tendrel.records import Record, Relative, Work

MEDIA_TYPE = "application/graphml+xml"
_NODE = dict.fromkeys(("title", "category", "author", "date", "language"), "string") | {"characters": "int"}
_EDGE = {"parallels": "int", "shared_characters": "int", "share": "double"}
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def graphml(works: Sequence[Work], related: Callable[[str], list[Relative]]) -> Iterator[bytes]:
    """An edge leads from a work to each that has some of it, with how much of the first that is."""
    yield b'<?xml version="1.0" encoding="UTF-8"?>\n<graphml xmlns="http://graphml.graphdrawing.org/xmlns">\n'
    for kind, fields in (("node", _NODE), ("edge", _EDGE)):
        for name, values in fields.items():
            yield _line(Element("key", {"id": name, "for": kind, "attr.name": name, "attr.type": values}))
    yield b'<graph edgedefault="directed">\n'
    yield b"".join(_with_data(Element("node", id=work.id), work, _NODE) for work in works)
    listed = {work.id for work in works}
    for work in works:
        others = (other for other in related(work.id) if other.work in listed)
        yield b"".join(
            _with_data(Element("edge", source=work.id, target=it.work), it, _EDGE) for it in others
        )
    yield b"</graph>\n</graphml>\n"


def _with_data(element: Element, record: Record, fields: dict[str, str]) -> bytes:
    for name in fields:
        if (value := getattr(record, name)) is not None:
            SubElement(element, "data", key=name).text = _NOT_XML.sub("", str(value))
    return _line(element)


def _line(element: Element) -> bytes:
    return f"{tostring(element, 'unicode')}\n".encode()
