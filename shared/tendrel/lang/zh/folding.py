"""Which characters count as one: compatibility forms, and the variants of `variants.txt`."""

import unicodedata
from functools import cache
from importlib.resources import files

from tendrel.lang.zh.letters import RANGES


def fold(written: str) -> str:
    character = unicodedata.normalize("NFKC", written)
    return _variants().get(character, character)


def folded_tokens(text: str) -> list[str]:
    return [fold(it) for it in text if any(low <= ord(it) <= high for low, high in RANGES)]


@cache
def _variants() -> dict[str, str]:
    lines = (files(__package__) / "variants.txt").read_text(encoding="utf-8").splitlines()
    return {variant: line[0] for line in lines if not line.startswith("#") for variant in line[1:]}
