"""The ways in which a stored file goes bad."""

import os


def cut_short(path):
    os.truncate(path, path.stat().st_size // 2)


def delete(path):
    path.unlink()


def change_a_byte(path):
    with path.open("rb+") as file:
        file.seek(middle := path.stat().st_size // 2)
        changed = bytes([file.read(1)[0] ^ 1])
        file.seek(middle)
        file.write(changed)


def change_the_text(path, words):
    """Other characters in place of these, as a bad disk might leave them."""
    content = path.read_bytes()
    path.write_bytes(content.replace(words.encode("utf-32-le"), ("誤" * len(words)).encode("utf-32-le"), 1))
    assert path.read_bytes() != content


DAMAGES = [cut_short, delete, change_a_byte]
