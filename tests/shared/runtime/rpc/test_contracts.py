"""Every method of every contract across a real wire, with values that are made from its annotations."""

import dataclasses
import inspect
from collections.abc import Mapping, Sequence
from enum import Enum
from functools import partial
from itertools import count
from types import NoneType
from typing import get_args, get_origin, get_type_hints

import numpy as np
import pytest

from tendrel.contracts import Aligner, Services
from tendrel.contracts.matches import SpanMatches, SpanPairs
from tendrel.runtime.rpc.client import INTERACTIVE, Replicas
from tendrel.runtime.rpc.server import Server
from tendrel.runtime.rpc.wire import RUNS, _name_in, calls_of

CONTRACTS = [get_type_hints(it.fget)["return"] for it in vars(Services).values() if isinstance(it, property)]
METHODS = [(it, name) for it in CONTRACTS for name in vars(it) if not name.startswith("_")]
every_method = pytest.mark.parametrize(
    ("contract", "method"), METHODS, ids=[f"{contract.__name__}.{name}" for contract, name in METHODS]
)
FLAVOURS = {
    "ordinary": {},
    "absent": {"absent": True},
    "empty": {"size": 0, "zero": True},
    "empty and absent": {"size": 0, "zero": True, "absent": True},
    "lists of empty values": {"zero": True},
}


def example(hint, numbers, *, size=2, zero=False, absent=False):
    """A value of a type. Unless they are `zero`, no two are alike, so that fields cannot be mixed up."""
    make = partial(example, numbers=numbers, size=size, zero=zero, absent=absent)
    origin, inner, number = get_origin(hint), get_args(hint), 0 if zero else next(numbers)
    if hint is NoneType or (NoneType in inner and absent):
        return None
    if NoneType in inner:
        return make(next(it for it in inner if it is not NoneType))
    if origin is np.ndarray:
        return np.full((0 if zero else 3, 2), number, ["u1", "i4", "u8", "f2"][number % 4])
    if origin in (Sequence, list):
        return [make(inner[0]) for _ in range(size)]
    if origin in (Mapping, dict):
        return {make(inner[0]): make(inner[1]) for _ in range(size)}
    if issubclass(hint, Enum):
        return list(hint)[number % len(hint)]
    if hint in (bool, int, float, str):
        return {bool: not zero, int: number, float: number / 7, str: "𠀀ཀ\0" * number}[hint]
    return hint(**{name: make(it) for name, it in get_type_hints(hint).items()})


def described(value):
    """In a form that can be compared, types included."""
    if isinstance(value, np.ndarray):
        return value.dtype, value.shape, value.tolist()
    if dataclasses.is_dataclass(value):
        return type(value), described(vars(value))
    if isinstance(value, dict):
        return {(type(key), key): described(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [described(item) for item in value]
    return type(value), value


class Recorder:
    """A service of any contract, which notes its arguments and answers what it is told to."""

    arguments = result = None

    def __getattr__(self, _):
        def method(**arguments):
            self.arguments = arguments
            return self.result

        return method


@pytest.fixture(scope="module")
def wire():
    server = Server(dict.fromkeys(CONTRACTS, service := Recorder()), "127.0.0.1:0")
    yield service, Replicas("recorder", f"127.0.0.1:{server.port}", INTERACTIVE)
    server.stop(0)


@pytest.mark.parametrize("contract", CONTRACTS)
def test_the_protos_have_each_method_and_parameter_of_a_contract(contract):
    calls = calls_of(contract)
    assert calls.keys() == {name for it, name in METHODS if it is contract}
    for call in calls.values():
        fields = {_name_in(call.request, name) for name in call.parameters}
        runs = {name + RUNS for name in fields & {"among", "peers"} if "Index" in contract.__name__}
        assert set(call.request.fields_by_name) == {*fields, *runs, "data"}
        assert ("result" in call.response.fields_by_name) == (call.result is not NoneType)


@pytest.mark.parametrize("flavour", FLAVOURS)
@every_method
def test_arguments_and_results_arrive_as_they_left(wire, contract, method, flavour):
    (service, replicas), numbers = wire, count(1)
    hints = get_type_hints(getattr(contract, method))
    arguments = {name: example(hint, numbers, **FLAVOURS[flavour]) for name, hint in hints.items()}
    service.result = arguments.pop("return")
    result = getattr(replicas.stub(contract), method)(**arguments)
    assert described(service.arguments) == described(arguments)
    assert described(result) == described(service.result)


def test_a_value_of_a_subclass_arrives_as_the_class_that_the_contract_names(wire):
    (service, replicas), numbers = wire, count(1)
    hints = get_type_hints(Aligner.reworded) | {"literal": SpanMatches}
    arguments = {name: example(hint, numbers) for name, hint in hints.items()}
    service.result = arguments.pop("return")
    replicas.stub(Aligner).reworded(**arguments)
    sent = SpanPairs(**{name: getattr(arguments["literal"], name) for name in get_type_hints(SpanPairs)})
    assert described(service.arguments["literal"]) == described(sent)


@every_method
def test_an_argument_that_is_left_out_arrives_as_the_contracts_default(wire, contract, method):
    (service, replicas), numbers = wire, count(1)
    hints = get_type_hints(getattr(contract, method))
    _, *parameters = inspect.signature(getattr(contract, method)).parameters.values()
    required = {it.name: example(hints[it.name], numbers) for it in parameters if it.default is it.empty}
    service.result = example(hints["return"], numbers)
    getattr(replicas.stub(contract), method)(*required.values())
    assert described(service.arguments) == described({it.name: it.default for it in parameters} | required)
