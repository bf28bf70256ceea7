"""Calls as streams of messages, in the form that protos/tendrel/v1/common.proto describes.

A request's fields are named as the contract's parameters, and a response's one field is `result`. So the
protos say how values are packed, and the contracts' annotations how they are unpacked.
"""

import dataclasses
import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache
from importlib import import_module
from itertools import chain
from types import NoneType
from typing import Any, NamedTuple, get_args, get_origin, get_type_hints

import numpy as np
from google.protobuf.descriptor import Descriptor, FieldDescriptor, ServiceDescriptor
from google.protobuf.message import DecodeError, Message
from google.protobuf.message_factory import GetMessageClass
from pydantic.alias_generators import to_snake

from tendrel.errors import BadInputError

FRAME_BYTES = 1 << 20
HEAD_BYTES = 64 << 20
"""The most for the first message of a stream, which may carry a long list of terms."""
ALIGNMENT = 16
RUNS = "_runs"
"""A set of ids goes in the field with this suffix, if its message has one."""
MOST_IDS = 1 << 24
ARRAY, TEXT = "tendrel.v1.Array", "tendrel.v1.Text"

_PROTOS = {"SeedIndex": "index", "VectorIndex": "index", "CrossAligner": "aligner"}
"""Any other contract is in the file of its own name."""
_RELEASED_NAMES = {"first": "chinese", "second": "tibetan"}
"""Release 0.1.0's protos name the sides of an alignment for their languages, and a proto never changes."""


class Call(NamedTuple):
    """One method of a contract, with its messages, and the annotations of their fields."""

    name: str
    request: Descriptor
    response: Descriptor
    parameters: dict[str, Any]
    result: Any

    def pack_request(self, arguments: Mapping[str, Any]) -> Iterator[bytes]:
        return _pack(self.request, arguments)

    def unpack_request(self, stream: Iterable[bytes]) -> dict[str, Any]:
        return _unpack(self.request, self.parameters, stream)

    def pack_response(self, result: object) -> Iterator[bytes]:
        return _pack(self.response, {} if self.result is NoneType else {"result": result})

    def unpack_response(self, stream: Iterable[bytes]) -> object:
        hints = {} if self.result is NoneType else {"result": self.result}
        return _unpack(self.response, hints, stream).get("result")


def service_of(contract: type) -> ServiceDescriptor:
    module = import_module(f"tendrel.v1.{_PROTOS.get(contract.__name__, contract.__name__.lower())}_pb2")
    service: ServiceDescriptor = module.DESCRIPTOR.services_by_name[contract.__name__]
    return service


@cache
def calls_of(contract: type) -> dict[str, Call]:
    """By the names of the contract's methods."""
    calls = {}
    for method in service_of(contract).methods:
        hints = get_type_hints(getattr(contract, name := to_snake(method.name)))
        result = hints.pop("return")
        calls[name] = Call(method.name, method.input_type, method.output_type, hints, result)
    return calls


def _pack(shape: Descriptor, values: Mapping[str, Any]) -> Iterator[bytes]:
    """The serialised messages of one stream. Faults show at once, and the frames are cut as they are sent."""
    payload, kind = _Payload(), _class_of(shape)
    values = dict(
        (name + RUNS, _runs(value)) if name + RUNS in shape.fields_by_name else (name, value)
        for name, value in values.items()
    )
    fields = {_field_of(shape, name): value for name, value in values.items()}
    head = kind(**{field.name: payload.field(field, value) for field, value in fields.items()})

    def stream() -> Iterator[bytes]:
        yield head.SerializeToString()
        for frame in payload.frames():
            yield kind(data=frame).SerializeToString()

    return stream()


def _unpack(shape: Descriptor, hints: Mapping[str, Any], stream: Iterable[bytes]) -> dict[str, Any]:
    kind, payload = _class_of(shape), bytearray()
    try:
        messages = map(kind.FromString, stream)
        head = next(messages, kind())
        payload += head.data
        for message in messages:
            payload += message.data
        view = memoryview(payload).toreadonly()
        values = {name: _field(head, name, hint, view) for name, hint in hints.items()}
        for name in (name for name in hints if name + RUNS in shape.fields_by_name):
            values[name] += _from_runs(getattr(head, name + RUNS))
        return values
    except (DecodeError, OverflowError, TypeError, ValueError) as error:
        raise BadInputError(f"The {shape.name} is malformed: {error}") from error


def _runs(ids: Sequence[int]) -> list[int]:
    """The first id and the length of each run of consecutive ids. A library's ids have few gaps."""
    ordered = np.sort(np.asarray(ids, np.int64))
    firsts = np.flatnonzero(np.diff(ordered, prepend=ordered[:1] - 2) != 1)
    return list(np.column_stack([ordered[firsts], np.diff(firsts, append=len(ordered))]).ravel().tolist())


def _from_runs(runs: Sequence[int]) -> list[int]:
    if sum(map(abs, runs[1::2])) > MOST_IDS:
        raise ValueError(f"its runs have more than {MOST_IDS:,} ids")
    pairs = zip(runs[::2], runs[1::2], strict=True)
    return list(chain.from_iterable(range(first, first + length) for first, length in pairs))


def _field_of(shape: Any, name: str) -> FieldDescriptor:
    """The field of a message that carries a parameter or an attribute."""
    field: FieldDescriptor = shape.fields_by_name[_name_in(shape, name)]
    return field


def _name_in(shape: Any, name: str) -> str:
    side, joint, rest = name.partition("_")
    return name if name in shape.fields_by_name else _RELEASED_NAMES.get(side, side) + joint + rest


def _class_of(shape: Descriptor) -> Any:
    """The type checker cannot know its fields. A test sends each of them across instead."""
    return GetMessageClass(shape)


class _Payload:
    """The bytes of a stream's arrays and texts, gathered while its first message is made."""

    def __init__(self) -> None:
        self._parts: list[memoryview] = []
        self._size = 0

    def field(self, field: FieldDescriptor, value: Any) -> Any:
        """A value in the form that the constructor of a message takes."""
        if value is None:
            if not field.has_presence:
                raise TypeError(
                    f"{field.full_name} would arrive as a value, not as None. Make it `optional`."
                )
            return None
        shape = field.message_type
        if shape and shape.GetOptions().map_entry:
            return {
                key: self._value(shape.fields_by_name["value"].message_type, item)
                for key, item in value.items()
            }
        if field.is_repeated:
            return [self._value(shape, item) for item in value]
        return self._value(shape, value)

    def frames(self) -> Iterator[bytes]:
        frame = bytearray()
        for part in self._parts:
            while part:
                room = FRAME_BYTES - len(frame)
                frame += part[:room]
                part = part[room:]
                if len(frame) == FRAME_BYTES:
                    yield bytes(frame)
                    frame.clear()
        if frame:
            yield bytes(frame)

    def _value(self, shape: Descriptor | None, value: Any) -> Any:
        if shape is None:
            return value
        if shape.full_name == ARRAY:
            content = np.ascontiguousarray(value).reshape(-1).view(np.uint8).data
            fields = {"dtype": value.dtype.name, "shape": value.shape, "offset": self._append(content)}
        elif shape.full_name == TEXT:
            content = memoryview(value.encode())
            fields = {"offset": self._append(content), "size": len(content)}
        else:
            # The value may be of a subclass, with more attributes than the message has fields.
            own = {_name_in(shape, it.name): getattr(value, it.name) for it in dataclasses.fields(value)}
            fields = {field.name: self.field(field, own[field.name]) for field in shape.fields}
        return _class_of(shape)(**fields)

    def _append(self, content: memoryview) -> int:
        offset, padding = self._size, -len(content) % ALIGNMENT
        self._parts += [content, memoryview(bytes(padding))]
        self._size += len(content) + padding
        return offset


def _field(message: Message, name: str, hint: Any, payload: memoryview) -> Any:
    """One field of a message, as the type that `hint` names."""
    name = _field_of(message.DESCRIPTOR, name).name
    value, origin, inner = getattr(message, name), get_origin(hint), get_args(hint)
    if NoneType in inner:
        [present] = (it for it in inner if it is not NoneType)
        return _field(message, name, present, payload) if message.HasField(name) else None
    if origin in (Mapping, dict):
        return {inner[0](key): _value(value[key], inner[1], payload) for key in sorted(value)}
    if origin in (Sequence, list):
        return [_value(item, inner[0], payload) for item in value]
    return _value(value, hint, payload)


def _value(value: Any, hint: Any, payload: memoryview) -> Any:
    if not hasattr(value, "DESCRIPTOR"):
        return hint(value)
    if value.DESCRIPTOR.full_name == ARRAY:
        return np.frombuffer(payload, value.dtype, math.prod(value.shape), value.offset).reshape(value.shape)
    if value.DESCRIPTOR.full_name == TEXT:
        if value.offset + value.size > len(payload):
            raise ValueError("a text reaches past the end of the payload")
        return str(payload[value.offset : value.offset + value.size], "utf-8")
    return hint(**{name: _field(value, name, inner, payload) for name, inner in _fields_of(hint).items()})


_fields_of = cache(get_type_hints)
