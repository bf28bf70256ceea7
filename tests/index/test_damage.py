"""Each kind of file of the index, with each kind of damage, and a library that cannot be written."""

import json
import os
import shutil
import subprocess
import sys
from types import SimpleNamespace

import pytest
from qdrant_client import QdrantClient

from tendrel.errors import IndexBehindError
from tendrel.runtime import checksums
from tendrel_index.edge import EdgeGraphs
from tendrel_index.edge_files import PAYLOAD_PAGE, PAYLOAD_PAGE_BYTES
from tendrel_index.qdrant_server import ServerGraphs
from tendrel_index.seed_index import SeedIndexService
from tendrel_index.vector_index import VectorIndexService
from tests.damage import DAMAGES, change_a_byte, cut_short, delete
from tests.index.test_vectors import NEAREST, passages
from tests.texts import prose

SIZES = {1: 200, 2: 200, 3: 30, 4: 250}
"""Works 1 and 2 share a part, 3 has its own, and the arrival of 4 merges them."""


def seed_index(library, tokenize):
    service = SeedIndexService(folder := library / "index/seeds")
    texts = {revision: tokenize(prose(size, revision)) for revision, size in SIZES.items()}
    return SimpleNamespace(
        service=service,
        folder=folder,
        add=lambda *revisions: service.add({revision: texts[revision] for revision in revisions}),
        finds=lambda revision: revision in service.candidates(texts[revision], None, [revision]).target,
        held=service.held,
        clear=service.clear,
    )


def vector_index(library, tokenize, graphs=None):
    service = VectorIndexService(library / "index/edge", graphs or EdgeGraphs())
    texts = {revision: passages(revision, size) for revision, size in SIZES.items()}
    return SimpleNamespace(
        service=service,
        folder=library / "index/edge/c",
        add=lambda *revisions: service.add("c", {revision: texts[revision] for revision in revisions}),
        finds=lambda revision: (
            revision in service.neighbours("c", texts[revision][:9], None, [revision], NEAREST).target
        ),
        held=lambda: service.held("c"),
        clear=lambda: service.clear("c"),
    )


@pytest.fixture(scope="module")
def sound(tmp_path_factory, tokenize):
    library = tmp_path_factory.mktemp("sound")
    for index in (seed_index(library, tokenize), vector_index(library, tokenize)):
        index.add(1, 2)
        index.add(3)
    return library


@pytest.fixture(params=[seed_index, vector_index])
def index(request, sound, tmp_path, tokenize):
    shutil.copytree(sound / "index", tmp_path / "index")
    return request.param(tmp_path, tokenize)


def parts(index):
    return json.loads((index.folder / "manifest.json").read_text())["contents"]["parts"]


def files(index):
    """Those of the part with works 1 and 2."""
    first = parts(index)[0]
    return [index.folder / "parts" / first["name"] / name for name in first["files"]]


def largest(index):
    return max(files(index), key=lambda path: path.stat().st_size)


def as_release_0_1_0_wrote_it(index):
    listed = [{key: part[key] for key in ("name", "size", "revisions")} for part in parts(index)]
    (index.folder / "manifest.json").write_text(json.dumps(listed))
    for path in list(index.folder.rglob("*.sum")):
        path.unlink()
    for page in index.folder.rglob(PAYLOAD_PAGE):
        os.truncate(page, PAYLOAD_PAGE_BYTES)


@pytest.mark.parametrize("damage", DAMAGES)
def test_each_damaged_file_is_named_by_a_process_that_had_it_open(index, tmp_path, damage):
    assert index.finds(1)
    for path in files(index):
        content, name = path.read_bytes(), path.relative_to(tmp_path).as_posix()
        if content or damage is delete:
            damage(path)
        else:  # an empty file can only grow
            path.write_bytes(b"x")
        with pytest.raises(IndexBehindError, match=f"{name} .* `tendrel verify --repair`"):
            index.finds(1)
        [fault] = index.service.verify(False)
        problem = checksums.MISSING if damage is delete else checksums.CHANGED
        assert (fault.file, fault.problem, fault.revisions) == (name, problem, [1, 2])
        assert index.finds(3)
        path.unlink(missing_ok=True)
        path.write_bytes(content)
    assert index.finds(1)


@pytest.mark.parametrize("damage", DAMAGES)
@pytest.mark.parametrize("victim", ["part", "manifest"])
def test_what_is_discarded_is_refused_until_it_is_added_again(index, tmp_path, damage, victim):
    damage(path := largest(index) if victim == "part" else index.folder / "manifest.json")
    with pytest.raises(IndexBehindError, match=path.name):
        index.finds(1)
    [fault] = index.service.verify(True)
    assert (tmp_path / fault.file, fault.revisions) == (path, [1, 2] if victim == "part" else [1, 2, 3])
    assert (index.held(), index.service.verify(False)) == ([3] if victim == "part" else [], [])
    with pytest.raises(IndexBehindError, match=path.name):
        index.finds(1)
    index.add(1, 2, 3)
    assert all(map(index.finds, (1, 2, 3)))


@pytest.mark.parametrize("victim", ["part", "manifest"])
@pytest.mark.parametrize("write", ["add", "remove", "clear"])
def test_a_write_drops_what_is_damaged(index, victim, write):
    cut_short(largest(index) if victim == "part" else index.folder / "manifest.json")
    {"add": lambda: index.add(4), "remove": lambda: index.service.remove([2]), "clear": index.clear}[write]()
    assert index.held() == [3] * (victim == "part" and write != "clear") + [4] * (write == "add")
    assert index.service.verify(False) == []
    if write != "clear":
        with pytest.raises(IndexBehindError):
            index.finds(1)


@pytest.mark.parametrize("by", ["verify", "write"])
def test_an_index_without_checksums_works_and_gains_them(index, by):
    as_release_0_1_0_wrote_it(index)
    assert index.finds(1)
    if by == "verify":
        assert index.service.verify(False) == []
    else:
        index.service.remove([9])
    assert index.finds(1)
    change_a_byte(largest(index))
    assert len(index.service.verify(False)) == 1


@pytest.mark.parametrize("damage", [cut_short, delete])
def test_damage_from_before_there_were_checksums_is_seen(index, damage):
    path = next(path for path in files(index) if path.name in ("segment.arrow", "matrix.dat"))
    as_release_0_1_0_wrote_it(index)
    damage(path)
    with pytest.raises(IndexBehindError, match="tendrel verify --repair"):
        index.finds(1)
    assert [fault.revisions for fault in index.service.verify(True)] == [[1, 2]]
    assert index.held() == [3]


def test_a_work_without_passages_is_held(tmp_path):
    index = VectorIndexService(tmp_path, EdgeGraphs())
    index.add("c", {1: passages(1, 0), 2: passages(2, 0)})
    index.remove([2])
    assert index.held("c") == [1]


@pytest.mark.filterwarnings("ignore:Local mode performs exact", "ignore:Payload indexes have no")
def test_a_collection_that_the_server_has_lost_is_noticed(tmp_path, tokenize):
    index = vector_index(tmp_path, tokenize, ServerGraphs(client := QdrantClient(":memory:")))
    index.add(1)
    assert index.service.verify(False) == []
    client.delete_collection(client.get_collections().collections[0].name)
    [fault] = index.service.verify(True)
    assert ("Qdrant server" in fault.problem, fault.revisions, index.held()) == (True, [1], [])


READ_ONLY = """
import sys
from pathlib import Path
from tendrel_tokenizer.service import TokenizerService
from tests.index.test_damage import seed_index, vector_index
for kind in (seed_index, vector_index):
    index = kind(Path(sys.argv[1]), lambda text: TokenizerService().tokenize([text])[0])
    print(index.finds(1), index.held(), index.service.verify(False))
"""


@pytest.mark.slow
def test_an_index_on_a_read_only_mount_is_searched(sound):
    mounted = [
        "unshare",
        "--map-root-user",
        "--mount",
        "sh",
        "-c",
        'mount --bind -o ro "$0" "$0" && exec "$@"',
        sound,
    ]
    if not shutil.which("unshare") or subprocess.run([*mounted, "true"], check=False).returncode:
        pytest.skip("This user cannot mount a folder.")
    run = subprocess.run(
        [*mounted, sys.executable, "-c", READ_ONLY, sound], capture_output=True, text=True, check=False
    )
    assert (run.stdout, run.stderr) == ("True [1, 2, 3] []\n" * 2, "")
