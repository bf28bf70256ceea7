"""The two versions of the API, which are the same routes.

A client of release 0.1.0 refuses a value of an enum that it does not know. So `/v1` answers only with that
release's values, and `/v2` declares that more may come.
"""

import json
import re
from typing import Any

from fastapi import FastAPI, Request

from tendrel.language import FIRST_PAIR, Language
from tendrel.library import Library
from tendrel.options import Stage

PREFIXES = ("/v1", "/v2")
V2_DOCUMENT = "/v2/openapi.json"
V1_LANGUAGES = frozenset(FIRST_PAIR)
V1_STAGES = frozenset(
    map(Stage, ["tokens", "seeds", "literal", "vectors", "semantic", "alignment", "layers"])
)

_ROUTE = re.compile(r"/v[12](/.*)", re.DOTALL)


def route_of(path: str) -> str | None:
    """A path without its version, or None if it is not one of the API's."""
    return found[1] if (found := _ROUTE.fullmatch(path)) and path != V2_DOCUMENT else None


def prefix_of(request: Request) -> str:
    return "/v1" if request.scope["path"].startswith("/v1/") else "/v2"


def for_version(library: Library, request: Request) -> Library:
    if prefix_of(request) != "/v1":
        return library
    return library.seen_by_client(None if V1_LANGUAGES.issuperset(Language) else V1_LANGUAGES, V1_STAGES)


def install_documents(app: FastAPI) -> None:
    """`/openapi.json` describes `/v1`, as it always has, and `/v2` has a document of its own."""
    generate = app.openapi

    def describe_v1() -> dict[str, Any]:
        document: dict[str, Any] = json.loads(json.dumps(generate()))
        for name, known in (("Language", V1_LANGUAGES), ("Stage", V1_STAGES)):
            schema = document["components"]["schemas"][name]
            schema["enum"] = [value for value in schema["enum"] if value in known]
        return document

    @app.get(V2_DOCUMENT, include_in_schema=False)
    def describe_v2() -> dict[str, Any]:
        document: dict[str, Any] = json.loads(json.dumps(generate()))
        document["paths"] = {path.replace("/v1/", "/v2/"): it for path, it in document["paths"].items()}
        answers = [
            operation["responses"] for path in document["paths"].values() for operation in path.values()
        ]
        _open_enums(answers, document["components"]["schemas"], set())
        return document

    vars(app)["openapi"] = describe_v1


def _open_enums(part: Any, schemas: dict[str, Any], seen: set[str]) -> None:
    """Turn each enum that an answer can hold into a string, with the values that are known so far."""
    if isinstance(part, dict):
        name = str(part.get("$ref", "")).rpartition("/")[2]
        if name and "enum" in schemas[name]:  # requests share it, and stay closed
            del part["$ref"]
            part.update(schemas[name] | part)
        elif name and name not in seen:
            seen.add(name)
            _open_enums(schemas[name], schemas, seen)
        if "enum" in part:
            part["x-extensible-enum"] = part.pop("enum")
    for inner in part.values() if isinstance(part, dict) else part if isinstance(part, list) else ():
        _open_enums(inner, schemas, seen)
