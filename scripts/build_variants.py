"""Write the table that folds simplified and variant characters together.

Usage: python scripts/build_variants.py FOLDER

FOLDER holds Unihan's `Unihan_*.txt.bz2` files (Debian's unicode-data puts them in /usr/share/unicode).
Token ids depend on the table, and stored libraries and the bundled models depend on token ids.
"""

import bz2
import sys
import unicodedata
from collections import defaultdict
from pathlib import Path

from opencc import OpenCC

from tendrel.language import LETTERS, Language

TABLE = Path(__file__).parents[1] / "shared/tendrel/lang/zh/variants.txt"
HEADER = """\
# Made by scripts/build_variants.py. On each line, the other characters fold to the first.
# Derived from OpenCC (Apache-2.0, Carbo Kuo and contributors) and Unihan (Unicode License, Unicode, Inc.).
"""
# Forms of Buddhist prints that neither source joins to their standard character.
PRINTED_FORMS = [
    "缽鉢盋",
    "蓋葢",
    "讚讃",
    "嘆歎",
    "瞋嗔",
    "毘毗",
    "祕秘",
    "迴廻逥",
    "遍徧",
    "清淸",
    "青靑",
    "粗麁",
    "嘗甞",
    "鬥鬪鬭",
    "俱倶",
]
# Japanese simplifications that are words of their own in Chinese.
OWN_WORDS = "弁芸予余台欠缶虫糸体浜豊灯証伝仮担胆痴県"


def read_unihan(folder: Path) -> dict[str, dict[str, str]]:
    """Each field's values, by character."""
    fields: dict[str, dict[str, str]] = defaultdict(dict)
    for name in ("Variants", "OtherMappings"):
        with bz2.open(folder / f"Unihan_{name}.txt.bz2", "rt", encoding="utf-8") as lines:
            for line in lines:
                if line.startswith("U+"):
                    point, field, value = line.rstrip("\n").split("\t")
                    fields[field][character(point)] = value
    return fields


def character(reference: str) -> str:
    return chr(int(reference.partition("<")[0].removeprefix("U+"), 16))


def main(folder: Path) -> None:
    unihan = read_unihan(folder)
    simplify, from_japanese = OpenCC("t2s").convert, OpenCC("jp2t").convert
    regional = [OpenCC(name).convert for name in ("tw2t", "hk2t")]
    everyday = {c for c, code in unihan["kBigFive"].items() if "A440" <= code[:4] <= "C67E"}
    parent: dict[str, str] = {}

    def root(c: str) -> str:
        return root(parent[c]) if c in parent else c

    def join(variant: str, standard: str) -> None:
        if root(variant) != root(standard):
            parent[root(variant)] = root(standard)

    characters = [chr(p) for low, high in LETTERS[Language.CHINESE] for p in range(low, high + 1)]
    characters = [c for c in characters if unicodedata.normalize("NFKC", c) == c]
    for c in characters:
        join(c, simplify(c))
    for c in characters:
        for convert in regional:
            join(c, convert(c))
    standard = {root(c) for c in everyday}
    for c in characters:
        # A rare form joins one standard character. Following every link would merge different words.
        if root(c) in standard:
            continue
        links = [] if c in OWN_WORDS else [from_japanese(c)]
        for field in ("kZVariant", "kSemanticVariant", "kTraditionalVariant"):
            links += map(character, unihan[field].get(c, "").split())
        if link := next((link for link in links if root(link) in standard), None):
            join(c, link)
    for forms in PRINTED_FORMS:
        for form in forms[1:]:
            join(form, forms[0])

    classes = defaultdict(list)
    for variant in sorted(parent):
        classes[root(variant)].append(variant)
    lines = (f"{head}{''.join(variants)}\n" for head, variants in sorted(classes.items()))
    TABLE.write_text(HEADER + "".join(lines), encoding="utf-8")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
