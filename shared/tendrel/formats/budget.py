"""How far packed files may grow. One budget holds for an upload or an archive, with all that is inside it."""

from tendrel.errors import TooLargeError

MOST_BYTES = 4_000_000_000
MOST_FILES = 100_000
MOST_GROWTH = 200
"""How many times larger files may become, once they pass `ANY_GROWTH` bytes. Even the Perfection of Wisdom
packs to no less than a hundredth."""
ANY_GROWTH = 50_000_000
ANY_NODES = 1_000_000
"""Tags, attributes and brackets in one unpacked file. A parser takes up to 250 bytes for each."""
NODES_A_BYTE = 4
"""The most nodes for each packed byte, once they pass `ANY_NODES`. CBETA's zipped TEI has under one."""


class Budget:
    def __init__(self, name: object, packed_bytes: int) -> None:
        self._name = name
        self._room = min(MOST_BYTES, max(ANY_GROWTH, MOST_GROWTH * packed_bytes))
        self._most_nodes = max(ANY_NODES, NODES_A_BYTE * packed_bytes)
        self.bytes_left, self._files_left = self._room, MOST_FILES
        self.is_exceeded = False

    def check(self, size: int, files: int = 0) -> None:
        """Refuse so many more bytes and files if they would not fit."""
        if size > self.bytes_left or files > self._files_left:
            raise self._exceeded(
                f"over {self._room:,} bytes or {MOST_FILES:,} files, with all that is packed inside it"
            )

    def spend(self, size: int, files: int = 0) -> None:
        self.check(size, files)
        self.bytes_left -= size
        self._files_left -= files

    def check_nodes(self, file: str, nodes: int) -> None:
        if nodes > self._most_nodes:
            raise self._exceeded(f"its {file!r} has over {self._most_nodes:,} tags, attributes and brackets")

    def _exceeded(self, cause: str) -> TooLargeError:
        self.is_exceeded = True
        return TooLargeError(
            f"{self._name} is too large unpacked: {cause}. Give fewer files at a time or, if you trust them, "
            "unpack them yourself."
        )
