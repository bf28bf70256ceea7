"""Write the tables that say which Chinese characters are forms of one another.

Usage: python scripts/build_variants.py FOLDER

FOLDER holds Unihan's `Unihan_*.txt.bz2` files and `EquivalentUnifiedIdeograph.txt` (Debian's unicode-data
puts them in /usr/share/unicode). Token ids depend on the tables, and stored libraries and the bundled models
depend on token ids.

Characters are grouped twice. A family has all that any script writes alike, such as 云 and 雲, and gives the
token id. A sense has the true variants of one character within a family, such as 裏 and 裡.
"""

import bz2
import re
import subprocess
import sys
import unicodedata
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import opencc
from opencc import OpenCC

from tendrel.lang.zh.letters import RANGES

FOLDER = Path(__file__).parents[1] / "shared/tendrel/lang/zh"
CREDIT = """\
# Made by scripts/build_variants.py.
# Derived from OpenCC (Apache-2.0, Carbo Kuo and contributors) and Unihan (Unicode License, Unicode, Inc.).
"""
VARIANTS_HEADER = """\
# A line is a family, and its first character gives the token id. Where the family has different characters,
# a space parts them. A group that ends in * stands for any of the others.
"""
SCRIPTS_HEADER = """\
# Three lines for simplified Chinese, then three for Japanese: the characters that also stand for others in
# that script, those that show a text to be in it, and those that show a text not to be.
"""
# The four lists below are model-labelled, from the forms that occur in the Taishō.
# Forms of Buddhist prints that neither source joins to their standard character.
PRINTED_FORMS = "缽鉢盋 蓋葢 讚讃 嘆歎 瞋嗔 毘毗 祕秘 迴廻逥 遍徧 清淸 青靑 粗麁 嘗甞 鬥鬪鬭 俱倶"
# Japanese simplifications that are words of their own in Chinese, each after the characters that it replaces.
JAPANESE_WORDS = "辯弁 藝芸 豫予 缺欠 罐缶 絲糸 豐豊 餘余 臺台"
# OpenCC keeps these apart, and classical texts write them for one another.
SAME_WORDS = (
    "鑑鑒 剷鏟 針鍼 鑰鈅 鐮鎌 鷳鷴 閒閑 僱雇 贗贋 蕩盪 蔭廕 跡蹟迹 蠍蝎 嫋裊 豔艷 膻羶 悽淒凄 巖岩 "
    "嶽岳 庵菴 冢塚 譁嘩 喫吃 吊弔 嫺嫻 齧嚙 嘗嚐 脣唇 喂餵 壎塤 勳勛 噪譟 繃綳 狸貍 玩翫 煉鍊 "
    "矩榘 皁皂 璇璿 掛挂 涌湧 杯盃 傑杰 沾霑 果菓 泛汎氾 恤卹 拿拏 捍扞 溪谿 暗闇 棱稜 萬万 個箇 "
    "亙亘 仇讎 侖崙 俊儁 蟲虫 諡謚 蹠跖 豆荳 弦絃 諮咨 咽嚥 回迴 修脩 凶兇 著着 堤隄 焰燄 琅瑯 "
    "斫斲 澄澂 檗蘗 藤籐 浚濬 鋤耡 熏燻 鏽銹 牆墻 搗擣 罌罃 戲戱 鐫鑴 釐厘 匯滙 钁鐝 灩灧 襇襉 "
    "耇耈 臘腊 蠟蜡 幹榦 誇夸 昇陞 剋尅 幷并 竝並 倂併 毀譭 紮紥 槓杠 捆綑 證証 種种 勝胜 確确 "
    "據据 極极 適适 廣广 黨党 櫃柜 蘋苹"
)
# A source calls each a form of another character, and in Buddhist texts it is a word of its own.
OWN_WORDS = "卍卐刓糶陜儭扌勑誐鄔袷觜撽褺擗饋樻壜孾擿鴞檉潬菑愻蕢躒鐶嚬蚪虓諕烝衿邠麰机坏扑么并"
# Release 0.1.0 gave these ids of their own, and some have joined a family since.
KEPT_APART_AT_FIRST = "弁芸予余台欠缶虫糸体浜豊灯証伝仮担胆痴県"
# Japanese writes each for a common character that must keep an id of its own, as 弁 for 辨.
NOT_JOINED_BY_JAPANESE = "連沪弁"


class Groups:
    """Sets of characters, each named for its root."""

    def __init__(self) -> None:
        self._parent: dict[str, str] = {}

    def root(self, c: str) -> str:
        return self.root(self._parent[c]) if c in self._parent else c

    def join(self, variant: str, standard: str) -> None:
        if self.root(variant) != self.root(standard):
            self._parent[self.root(variant)] = self.root(standard)

    def join_all(self, listed: str) -> None:
        for forms in listed.split():
            for form in forms[1:]:
                self.join(form, forms[0])

    def members(self) -> dict[str, list[str]]:
        """Each group of several characters, with its root first."""
        groups = {root: [root] for root in sorted(map(self.root, self._parent))}
        for variant in sorted(self._parent):
            groups[self.root(variant)].append(variant)
        return groups


@dataclass
class Sources:
    characters: list[str]
    unihan: dict[str, dict[str, str]]
    radicals: dict[str, str]
    simplified: dict[str, list[str]]
    """The characters that each simplified one stands for."""
    japanese: dict[str, list[str]]

    def links(self, c: str) -> list[str]:
        fields = ("kZVariant", "kSemanticVariant", "kTraditionalVariant")
        return [character(link) for field in fields for link in self.unihan[field].get(c, "").split()]

    def is_everyday(self, c: str) -> bool:
        return "A440" <= self.unihan["kBigFive"].get(c, "")[:4] <= "C67E"


def read_sources(folder: Path) -> Sources:
    unihan: dict[str, dict[str, str]] = defaultdict(dict)
    for name in ("Variants", "OtherMappings"):
        with bz2.open(folder / f"Unihan_{name}.txt.bz2", "rt", encoding="utf-8") as lines:
            for line in lines:
                if line.startswith("U+"):
                    point, field, value = line.rstrip("\n").split("\t")
                    unihan[field][character(point)] = value
    equivalents = (folder / "EquivalentUnifiedIdeograph.txt").read_text(encoding="utf-8")
    radicals = {
        chr(point): character(ideograph)
        for first, last, ideograph in re.findall(r"(?m)^(2E\w\w)(?:\.\.(\w+))? *; (\w+)", equivalents)
        for point in range(int(first, 16), int(last or first, 16) + 1)
    }
    characters = [chr(point) for low, high in RANGES for point in range(low, high + 1)]
    characters = [c for c in characters if unicodedata.normalize("NFKC", c) == c]
    return Sources(characters, unihan, radicals, *map(read_opencc, ("STCharacters", "JPShinjitaiCharacters")))


def read_opencc(name: str) -> dict[str, list[str]]:
    """One of OpenCC's dictionaries, with all of a character's values where its converter gives only one."""
    package = Path(opencc.__file__).parent / "clib"
    with TemporaryDirectory() as scratch:
        paths = "-i", package / f"share/opencc/{name}.ocd2", "-o", (text := Path(scratch, "dictionary.txt"))
        subprocess.run([package / "bin/opencc_dict", *paths, "-f", "ocd2", "-t", "text"], check=True)
        rows = map(str.split, text.read_text(encoding="utf-8").splitlines())
        return {key: values for key, *values in rows}


def character(reference: str) -> str:
    return chr(int(reference.partition("<")[0].removeprefix("U+"), 16))


def find_families(sources: Sources) -> tuple[Groups, list[tuple[str, str]]]:
    """The families, and the pairs among them that were joined as true variants.

    The order of the steps keeps each family's root, by which the bundled models know it.
    """
    families, variants = Groups(), []
    simplify, from_japanese = OpenCC("t2s").convert, OpenCC("jp2t").convert
    regional = [OpenCC(name).convert for name in ("tw2t", "hk2t")]
    for c in sources.characters:
        families.join(c, simplify(c))
    for c in sources.characters:
        for standard in (convert(c) for convert in regional):
            families.join(c, standard)
            variants.append((c, standard))
    common = {families.root(c) for c in sources.characters if sources.is_everyday(c)}
    for c in sources.characters:
        # A rare form joins one standard character. Following every link would merge different words.
        if families.root(c) in common:
            continue
        links = ([] if c in KEPT_APART_AT_FIRST else [from_japanese(c)]) + sources.links(c)
        if link := next((link for link in links if families.root(link) in common), None):
            families.join(c, link)
            variants.append((c, link))
    families.join_all(PRINTED_FORMS)
    families.join_all(JAPANESE_WORDS)
    for c, olds in sources.japanese.items():
        for old in olds if c not in NOT_JOINED_BY_JAPANESE else ():
            families.join(*sorted((c, old), key=lambda it: families.root(it) in common))
    for c, olds in sources.simplified.items():
        for old in olds:
            if families.root(old) == old and old not in sources.unihan["kTGH"]:
                families.join(old, c)
    for radical, ideograph in sources.radicals.items():
        if unicodedata.normalize("NFKC", radical) == radical:
            families.join(radical, ideograph)
    return families, variants


def find_senses(sources: Sources, families: Groups, variants: list[tuple[str, str]]) -> Groups:
    senses = Groups()
    words = {c for olds in sources.simplified.values() for c in olds}
    words |= set(JAPANESE_WORDS + OWN_WORDS)
    rivals = [set(olds) for olds in sources.simplified.values() if len(olds) > 1]
    senses.join_all(PRINTED_FORMS)
    senses.join_all(SAME_WORDS)
    for c, olds in sources.simplified.items():
        if c not in words and len(kin := [it for it in olds if families.root(it) == families.root(c)]) == 1:
            senses.join(c, kin[0])
    settled = {senses.root(c) for c in words}

    def attach(c: str, other: str) -> None:
        """A form joins a word, and never links two words."""
        ours, theirs = senses.root(c), senses.root(other)
        if families.root(c) == families.root(other) and not {ours, theirs} <= settled:
            senses.join(*sorted((ours, theirs), key=settled.__contains__))

    for c, other in variants:
        if c in OWN_WORDS or any({c, other} <= it for it in rivals):
            continue
        if c in words and other in words and c not in sources.simplified:
            senses.join(c, other)  # Taiwan's and Hong Kong's standards
            settled.add(senses.root(c))
        attach(c, other)
    ambiguous = {
        c
        for c, olds in sources.simplified.items()
        if c not in words
        and len({senses.root(it) for it in olds if families.root(it) == families.root(c)}) > 1
    }
    members = [c for family in families.members().values() for c in family if c not in ambiguous]
    for c in members:
        near = [*sources.simplified.get(c, ()), *sources.japanese.get(c, ()), *sources.links(c)]
        for other in [sources.radicals[c]] if c in sources.radicals else near:
            if other not in ambiguous:
                attach(c, other)
    for root, family in families.members().items():  # What is left goes with the family's first word.
        first = [*sources.simplified.get(root, ()), *(c for c in family if c in words), root][0]
        for c in family:
            if c not in ambiguous:
                attach(c, first)
    return senses


def main(folder: Path) -> None:
    sources = read_sources(folder)
    families, variants = find_families(sources)
    senses = find_senses(sources, families, variants)
    big_five = sources.unihan["kBigFive"]

    def stands_for_others(c: str, olds: list[str]) -> bool:
        return any(families.root(it) == families.root(c) and senses.root(it) != senses.root(c) for it in olds)

    stand_ins = {c for c, olds in sources.simplified.items() if stands_for_others(c, olds)}
    own_words = {c for c in stand_ins if c in OWN_WORDS or c in sources.simplified[c]}
    lines = []
    for family in families.members().values():
        groups: dict[str, str] = defaultdict(str)
        for c in family:
            groups["*" if c in stand_ins - own_words else senses.root(c)] += c
        lines.append(" ".join(forms + "*" * (key == "*") for key, forms in groups.items()))
    write("variants.txt", VARIANTS_HEADER, lines)

    simplify, modernise = OpenCC("t2s").convert, OpenCC("t2jp").convert
    scripts = [
        own_words,
        {c for c, olds in sources.simplified.items() if c not in big_five and c not in olds},
        {c for c in sources.characters if simplify(c) != c},
        {forms[-1] for forms in JAPANESE_WORDS.split()},
        {c for c, olds in sources.japanese.items() if c not in big_five and c not in olds} | set("仮伝"),
        {c for c in sources.characters if modernise(c) != c},
    ]
    scripts[4] -= scripts[1]
    write("scripts.txt", SCRIPTS_HEADER, ["".join(sorted(it)) for it in scripts])


def write(name: str, header: str, lines: list[str]) -> None:
    (FOLDER / name).write_text(CREDIT + header + "".join(f"{line}\n" for line in lines), encoding="utf-8")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
