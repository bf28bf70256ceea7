"""Parsing XML, HTML, JSON and YAML from strangers: nothing is fetched, expanded or nested without bound."""

import json
from html.entities import html5
from typing import Any

import yaml
from lxml import etree

from tendrel.errors import BadInputError, TooLargeError
from tendrel.formats.parts import FILE_LIMIT, UNENCODED, SourceFile

Element = etree._Element
XML_ID = "{http://www.w3.org/XML/1998/namespace}id"
DEEPEST = 64
ALIAS_GROWTH = 20
"""PyYAML writes an alias for a repeated object, such as a style, which is shorter than its annotation."""


def read_xml(source: SourceFile) -> Element:
    """The file's own declaration gives its encoding, unless the source does."""
    if source.encoding:
        return parse_xml(source.text().encode(), source.path, "utf-8")
    if source.path.stat().st_size >= FILE_LIMIT:
        raise TooLargeError(f"{source.path} has {FILE_LIMIT:,} bytes or more. Split it into volumes.")
    return parse_xml(source.path.read_bytes(), source.path)


def parse_xml(content: bytes, name: object, encoding: str | None = None) -> Element:
    # Some of GRETIL's files give two verses one id, which is an error only if ids are collected.
    parser = etree.XMLParser(
        resolve_entities=False, remove_comments=True, remove_pis=True, encoding=encoding, collect_ids=False
    )
    refusal = BadInputError(f"{name} declares XML entities, which could expand without end. Write them out.")
    try:
        root = etree.fromstring(content.lstrip(b" \t\r\n"), parser)
    except etree.XMLSyntaxError as error:
        if b"<!ENTITY" in content:
            raise refusal from error
        advice = (
            "If it is not UTF-8, name its encoding with --encoding." if "ncod" in error.msg else "Mend it."
        )
        raise BadInputError(f"{name} is broken XML: {error.msg}. {advice}") from error
    if (declarations := root.getroottree().docinfo.internalDTD) and declarations.entities():
        raise refusal
    for entity in root.iter(etree.Entity):  # of XHTML, such as &nbsp;
        entity.tail = html5.get((entity.text or "").removeprefix("&"), UNENCODED) + (entity.tail or "")
    etree.strip_elements(root, etree.Entity, with_tail=False)
    return root


def read_html(source: SourceFile) -> Element:
    """HTML need not be well formed. It is in the source's encoding, whatever it declares."""
    parser = etree.HTMLParser(remove_comments=True, remove_pis=True, encoding="utf-8")
    root = etree.fromstring(source.text().encode() or b"<html/>", parser)
    if fatal := parser.error_log.filter_from_fatals():  # past a limit, the parser drops the rest
        raise BadInputError(f"{source.path} is broken HTML: {fatal[0].message.strip()}. Save it as text.")
    return etree.Element("html") if root is None else root


def name_of(element: Element) -> str:
    return str(element.tag).rpartition("}")[2]


def text_of(element: Element | None) -> str:
    return "" if element is None else "".join(element.itertext())


def parse_json(text: str, name: object) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError) as error:
        raise BadInputError(f"{name} is broken JSON: {error}. Mend it.") from error


def read_yaml(source: SourceFile) -> Any:
    """Every value is a string, so that an id such as 0012 stays as it is."""
    text = source.text()
    try:
        _check_bounds(text)
        return yaml.load(text, yaml.CBaseLoader)
    except yaml.YAMLError as error:
        cause = " ".join(str(error).replace('in "<unicode string>", ', "at ").split())
        raise BadInputError(f"{source.path} is broken YAML: {cause}. Mend it.") from error


def _check_bounds(text: str) -> None:
    """The loader would overflow the stack on deep nesting, and hands on whatever aliases stand for."""
    opened: list[tuple[str | None, int]] = []
    sizes: dict[str | None, int] = {}
    size = 0
    for event in yaml.parse(text, yaml.CBaseLoader):
        if isinstance(event, yaml.AliasEvent):
            size += sizes.get(event.anchor, 0)
        elif isinstance(event, yaml.ScalarEvent):
            sizes[event.anchor] = len(event.value) + 1
            size += sizes[event.anchor]
        elif isinstance(event, yaml.CollectionStartEvent):
            opened.append((event.anchor, size))
            size += 1
        elif isinstance(event, yaml.CollectionEndEvent):
            anchor, before = opened.pop()
            sizes[anchor] = size - before
        if len(opened) > DEEPEST:
            raise yaml.YAMLError(f"it is nested over {DEEPEST} deep")
        if size > ALIAS_GROWTH * len(text):
            raise yaml.YAMLError(f"its aliases make it over {ALIAS_GROWTH} times as long")
