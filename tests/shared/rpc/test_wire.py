import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays

from tendrel import contracts
from tendrel.errors import BadInputError
from tendrel.rpc.wire import FRAME_BYTES, calls_of, pack, unpack

ROOT = Path(__file__).parents[3]
CONTRACTS = (
    contracts.Tokenizer,
    contracts.Embedder,
    contracts.SeedIndex,
    contracts.VectorIndex,
    contracts.Aligner,
    contracts.CrossAligner,
)
WINDOWS, TOKENIZE = calls_of(contracts.Embedder)["windows"], calls_of(contracts.Tokenizer)["tokenize"]


@pytest.mark.parametrize("contract", CONTRACTS)
def test_the_protos_have_each_method_and_parameter_of_a_contract(contract):
    calls = calls_of(contract)
    assert calls.keys() == {name for name in vars(contract) if not name.startswith("_")}
    for call in calls.values():
        assert set(call.request.fields_by_name) == {*call.parameters, "data"}
        assert ("result" in call.response.fields_by_name) == (call.result is not type(None))


def test_the_stubs_are_not_stale(tmp_path):
    protos = map(str, (ROOT / "protos").rglob("*.proto"))
    command = sys.executable, "-m", "grpc_tools.protoc", f"-I{ROOT / 'protos'}", f"--python_out={tmp_path}"
    subprocess.run([*command, *protos], check=True)
    fresh, kept = (
        {path.name: path.read_text() for path in it.rglob("*_pb2.py")} for it in (tmp_path, ROOT / "shared")
    )
    assert kept == fresh, "Run `make protos`."


@given(
    st.lists(
        arrays(st.sampled_from(["?", "u1", "i4", "u8", "f2"]), array_shapes(min_side=0, max_dims=2)),
        max_size=4,
    )
)
def test_arrays_arrive_as_they_left(sent):
    stream = pack(WINDOWS.response, {"result": [array.T for array in sent]})
    arrived = unpack(WINDOWS.response, {"result": WINDOWS.result}, stream)["result"]
    for before, after in zip(sent, arrived, strict=True):
        np.testing.assert_array_equal(after, before.T, strict=True)
        assert after.flags.aligned


def test_a_large_text_goes_in_small_frames_and_half_of_it_is_refused():
    texts = ["𠀀佛" * FRAME_BYTES, "", "法"]
    frames = list(pack(TOKENIZE.request, {"texts": texts}))
    assert max(map(len, frames)) < FRAME_BYTES + 10
    assert unpack(TOKENIZE.request, TOKENIZE.parameters, frames) == {"texts": texts, "terms": []}
    with pytest.raises(BadInputError, match="malformed"):
        unpack(TOKENIZE.request, TOKENIZE.parameters, frames[:-1])
