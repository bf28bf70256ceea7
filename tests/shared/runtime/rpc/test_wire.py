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
from tendrel.runtime.rpc.wire import FRAME_BYTES, calls_of
from tendrel.v1.index_pb2 import RequireRequest

ROOT = Path(__file__).parents[4]
WINDOWS, TOKENIZE = calls_of(contracts.Embedder)["windows"], calls_of(contracts.Tokenizer)["tokenize"]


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
    stream = WINDOWS.pack_response([array.T for array in sent])
    arrived = WINDOWS.unpack_response(stream)
    for before, after in zip(sent, arrived, strict=True):
        np.testing.assert_array_equal(after, before.T, strict=True)
        assert after.flags.aligned


def test_a_large_text_goes_in_small_frames_and_half_of_it_is_refused():
    texts = ["𠀀佛" * FRAME_BYTES, "", "法"]
    frames = list(TOKENIZE.pack_request({"texts": texts}))
    assert max(map(len, frames)) < FRAME_BYTES + 10
    assert TOKENIZE.unpack_request(frames) == {"texts": texts, "terms": [], "language": None}
    with pytest.raises(BadInputError, match="malformed"):
        TOKENIZE.unpack_request(frames[:-1])


def test_none_is_refused_where_it_would_arrive_as_a_value():
    with pytest.raises(TypeError, match=r"WindowsRequest\.size .* `optional`"):
        WINDOWS.pack_request({"size": None})


@given(st.sets(st.integers(0, 40)))
def test_a_set_of_revisions_arrives_whole(among):
    call = calls_of(contracts.SeedIndex)["require"]
    assert call.unpack_request(call.pack_request({"among": list(among)})) == {"among": sorted(among)}


def test_a_whole_library_takes_a_few_bytes_and_an_old_callers_list_is_understood():
    call = calls_of(contracts.SeedIndex)["require"]
    assert len(b"".join(call.pack_request({"among": [*range(1, 70_000), *range(70_001, 200_000)]}))) < 20
    assert call.unpack_request([RequireRequest(among=[7, 3]).SerializeToString()]) == {"among": [7, 3]}
    with pytest.raises(BadInputError, match="more than"):
        call.unpack_request([RequireRequest(among_runs=[0, 2**31 - 1]).SerializeToString()])
