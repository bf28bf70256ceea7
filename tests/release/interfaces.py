"""What programs can rely on: the OpenAPI document, the protos, the command's flags and Python's names.

Each is reduced to terms. What a release `offers` must stay, and what it `demands` of a caller may not grow.
"""

import inspect
import pkgutil
from enum import Enum, EnumType
from importlib import import_module
from typing import get_args

from google.protobuf.descriptor_pb2 import FileDescriptorProto
from google.protobuf.json_format import MessageToDict
from pydantic import BaseModel
from typer.main import get_command

from tendrel import v1
from tendrel.formats import tables
from tendrel_cli.main import app
from tendrel_gateway.app import create_app

MODULES = ("client", "errors", "language", "library", "options", "records", "requests", "settings")
INTERNAL = ("Library.__init__", "Library.backlog", "Scope.admits")
OFFERS, DEMANDS = "offers", "demands"
BOUNDS = ("maximum", "maxLength", "maxItems", "minimum", "minLength", "minItems")


def documents(library):
    return {
        "openapi": create_app(library).openapi(),
        "protos": [_proto(it.name) for it in pkgutil.iter_modules(v1.__path__)],
        "commands": sorted(_command_terms("tendrel", get_command(app))),
        "python": sorted(_python_terms()),
        "columns": [
            (OFFERS, name, f"{column} at {number}")
            for name in ("PARALLELS", "HITS", "SENTENCES")
            for number, column in enumerate(getattr(tables, name))
        ],
    }


def breaks(name, released, present):
    """What a program written against the released document would miss."""
    reduce = {"openapi": _openapi_terms, "protos": _proto_terms}.get(name, list)
    old, new = ({tuple(term) for term in reduce(document)} for document in (released, present))
    places = {place for _, place, _ in old}
    gone = (f"{place} no longer {kind} {what}" for kind, place, what in old - new if kind == OFFERS)
    grown = [(place, what) for kind, place, what in new - old if kind == DEMANDS and place in places]
    added = (f"{place} now demands {what}" for place, what in grown if not _is_loosened(old, place, what))
    return sorted([*gone, *added])


def _is_loosened(old, place, what):
    if not isinstance(what, tuple):
        return False
    bound, value = what
    before = [it[1] for _, where, it in old if where == place and isinstance(it, tuple) and it[0] == bound]
    return any(value > it if bound.startswith("max") else value < it for it in before)


def _openapi_terms(document):
    def terms(place, schema, presence, seen=()):
        if name := schema.get("$ref"):
            if name not in seen:
                referred = document["components"]["schemas"][name.rpartition("/")[2]]
                yield from terms(place, referred, presence, (*seen, name))
            return
        # A new null or a new value of an enum, in an answer, demands that its reader expect it.
        if kind := schema.get("type"):
            yield DEMANDS if (presence, kind) == (OFFERS, "null") else OFFERS, place, kind
        for value in filter(None, (schema.get("const"), *schema.get("enum", ()))):
            yield from {(OFFERS, place, value), (DEMANDS if presence == OFFERS else OFFERS, place, value)}
        if presence == DEMANDS:
            yield from ((DEMANDS, place, (bound, schema[bound])) for bound in BOUNDS if bound in schema)
            yield from [(DEMANDS, place, schema.get("pattern"))] * ("pattern" in schema)
            yield from [(OFFERS, place, f"the default {schema.get('default')}")] * ("default" in schema)
        for number, inner in enumerate(schema.get("prefixItems", ())):
            yield from terms(f"{place}[{number}]", inner, presence, seen)
        for field in schema.get("required", ()):
            yield presence, place, field
        for field, inner in schema.get("properties", {}).items():
            yield from terms(f"{place}.{field}", inner, presence, seen)
        for inner in schema.get("anyOf", ()):
            yield from terms(place, inner, presence, seen)
        for inner in (schema.get("items"), schema.get("additionalProperties")):
            if isinstance(inner, dict):
                yield from terms(f"{place}[]", inner, presence, seen)

    for path, methods in document["paths"].items():
        for method, operation in methods.items():
            yield OFFERS, (route := f"{method.upper()} {path}"), operation["operationId"]
            for it in operation.get("parameters", ()):
                yield from terms(f"{route} {it['in']} {it['name']}", it["schema"], DEMANDS)
                yield from [(DEMANDS, route, it["name"])] * it.get("required", False)
            for part, body in {"body": operation.get("requestBody", {}), **operation["responses"]}.items():
                yield from [(OFFERS, route, part)] * bool(body)
                for media, content in body.get("content", {}).items():
                    presence = DEMANDS if part == "body" else OFFERS
                    yield from terms(f"{route} {part} {media}", content.get("schema", {}), presence)


def _proto(module):
    described = import_module(f"{v1.__name__}.{module}").DESCRIPTOR.serialized_pb
    return MessageToDict(FileDescriptorProto.FromString(described))


def _proto_terms(parents, place=""):
    for parent in parents:
        here = f"{place}.{parent.get('package', parent['name'])}"
        for member in ("field", "value", "method"):
            for it in parent.get(member, ()):
                yield OFFERS, here, str({key: it[key] for key in sorted(it.keys() - {"oneofIndex"})})
        for nested in ("messageType", "nestedType", "enumType", "service"):
            yield from _proto_terms(parent.get(nested, ()), here)


def _command_terms(place, command):
    yield OFFERS, place, "itself"
    arguments = [it for it in command.params if it.param_type_name == "argument"]
    for it in (it for it in command.params if not getattr(it, "hidden", False)):
        names = [f"argument {arguments.index(it) + 1}"] if it in arguments else [*it.opts, *it.secondary_opts]
        for name in names:
            yield OFFERS, place, name
            yield from [(DEMANDS, place, name)] * it.required
            yield from _default(place, name, it.default)
            yield from (
                (OFFERS, place, f"{name} {choice}") for choice in _choices(it.type_descriptor.annotation)
            )
    for name, inner in getattr(command, "commands", {}).items():
        yield from () if inner.hidden else _command_terms(f"{place} {name}", inner)


def _default(place, name, value):
    return [(OFFERS, place, f"{name} = {value}")] * isinstance(value, str | int | float)


def _choices(annotation):
    if isinstance(annotation, EnumType):
        return [member.value for member in annotation]
    return [choice for inner in get_args(annotation) for choice in _choices(inner)]


def _python_terms():
    yield from _terms_of("tendrel_cli.wiring.open_library", import_module("tendrel_cli.wiring").open_library)
    for module in (import_module(f"tendrel.{name}") for name in MODULES):
        for name, it in vars(module).items():
            if name.isidentifier() and name[0] != "_" and getattr(it, "__module__", "") == module.__name__:
                yield from _terms_of(f"{module.__name__}.{name}", it)


def _terms_of(place, it):
    yield OFFERS, place, "itself"
    if inspect.isfunction(it):
        for number, (name, parameter) in enumerate(inspect.signature(it).parameters.items()):
            yield OFFERS, place, name
            yield from [(OFFERS, place, f"{name} at {number}")] * (parameter.kind != parameter.KEYWORD_ONLY)
            yield from [(DEMANDS, place, name)] * (parameter.default is parameter.empty)
            yield from _default(place, name, parameter.default)
    elif inspect.isclass(it):
        if issubclass(it, Exception):
            yield from ((OFFERS, place, f"the base {base.__name__}") for base in it.__mro__)
        if issubclass(it, Enum):
            yield from ((OFFERS, place, f"{member.name} = {member.value}") for member in it)
        for name, field in it.model_fields.items() if issubclass(it, BaseModel) else ():
            yield OFFERS, place, name
            yield from [(DEMANDS, place, name)] * (field.is_required() and it.__module__ != "tendrel.records")
        for name, method in vars(it).items():
            is_public = name[0] != "_" or name in ("__init__", "__enter__")
            if inspect.isfunction(method) and is_public and method.__qualname__ not in INTERNAL:
                yield from _terms_of(f"{place}.{name}", method)
