import pytest

from tendrel.runtime import checksums
from tendrel.runtime.blobs import files_under
from tendrel.runtime.file_cache import BLOCK_BYTES, FileCache


@pytest.fixture
def evicted():
    return []


@pytest.fixture
def new_cache(tmp_path, evicted):
    """It has room for three small files."""
    return lambda library="one": FileCache(tmp_path, library, 6 * BLOCK_BYTES, evicted.append)


def write(cache, *names):
    for name in names:
        with cache.using([name]):
            (path := cache.root / name).parent.mkdir(exist_ok=True)
            path.write_text(name)
            checksums.write_checksum(path, sync=False)
            cache.count(name)


def test_the_least_recently_used_file_goes_with_its_folder_unless_it_is_in_use(new_cache, evicted):
    write(cache := new_cache(), "1/a", "2/b", "3/c")
    with cache.using(["1/a"]):
        write(cache, "4/d", "5/e", "6/f")
    assert evicted == ["2/b", "3/c", "4/d"]
    assert sorted(path.name for path in cache.root.iterdir()) == ["1", "5", "6"]


def test_files_in_use_may_pass_the_limit_until_they_are_let_go(new_cache):
    cache, names = new_cache(), list("abcde")
    with cache.using(names):
        write(cache, *names)
        assert files_under(cache.root, "") == names
    assert files_under(cache.root, "") == names[2:]


def test_a_process_finds_the_whole_files_of_its_predecessor_and_not_those_of_its_neighbour(new_cache):
    write(first := new_cache(), "a", "b")
    (first.root / ".half.part").write_text("")
    neighbour = new_cache()
    assert files_under(neighbour.root, "") == []
    del first
    assert files_under(new_cache().root, "") == ["a", "b"]


def test_the_files_of_another_library_are_deleted(new_cache, tmp_path):
    write(new_cache(), "a")
    new_cache("two")
    assert list(tmp_path.rglob("a")) == []
