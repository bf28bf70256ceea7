import pytest

from tendrel.runtime.checksums import replacing


def test_a_failed_write_leaves_the_old_file(tmp_path):
    def write():
        with replacing(tmp_path / "file") as scratch:
            scratch.write_text("half")
            raise InterruptedError

    (tmp_path / "file").write_text("old")
    with pytest.raises(InterruptedError):
        write()
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]
