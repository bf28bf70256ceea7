"""The words by which a Chinese book names a work and quotes it, such as 經云 and 如《瑜伽》說."""

import re
from collections.abc import Iterator

from tendrel.lang.framing import COMMENTARY, NO_QUOTATION, Frame, Title
from tendrel.lang.zh._short_titles import SHORT_TITLES as SHORT_TITLES
from tendrel.lang.zh._terms import NEWER_TERMS as NEWER_TERMS
from tendrel.lang.zh._terms import OLDER_TERMS as OLDER_TERMS
from tendrel.lang.zh.folding import folded_tokens

LONGEST_NAME = 14
LONGEST_SURE_NAME = 8
LONGEST_QUOTATION = 2000

_NUMBER = "[一二三四五六七八九十百廿卅]+"
_PLACE = f"(?:[卷第]*{_NUMBER}卷?|[上中下]卷|卷[上中下])?[初末中]?"
_SAYS = "[中亦復复又作是]{0,2}(?:[偈頌颂][云曰言]|[說说]?云(?![何云])|曰|[說说]?言|[說说])"
_GAP = "[：:。，．\u3000 ]*"
_HAN = "[\u3400-\u9fff\U00020000-\U0003134f]"
_BRACKETED = re.compile(f"《([^《》]{{1,40}})》(?:[經经論论]?{_PLACE}({_SAYS})(?![。，；、．][^「]){_GAP}|)")
_AFTER_GENRE = re.compile(f"[經经論论律疏]{_PLACE}({_SAYS}){_GAP}")
_SAYING = re.compile(f"云(?![何云若然]){_GAP}")
_LETTERS_BEFORE = re.compile(f"{_HAN}*$")
_LEADING = re.compile(
    "^(?:.*(?:[所是何]以|復次|复次|若爾|若尔|如(?![來来意幻])|(?<!無上)依|[故又案按准準據据引曰云謂谓答]"
    "|彼(?=[^岸])|此中|此(?=[^中])|(?<![長长尊賢贤])者)|)"
    "[問问以由若今然而及並并亦復复則则即但且況况]*"
)
_POINTING = re.compile(
    f"[是斯上下前後后本初次兩两有佛舊旧新他其於于第疏論经{_NUMBER[1:-2]}]*|.*[此彼契等餘余諸诸]"
)
_NAMELESS = re.compile("(?:[又彼下上文偈頌颂]|[經经論论]文)$")
_CLOSERS = {"「": "」", "“": "”", "『": "』"}
_GENRES = {
    genre: re.compile(f"(?:{ending})$")
    for genre, ending in {
        COMMENTARY: (
            "[義义略玄]?疏|述?[記记]|[鈔钞抄釋释贊赞註注]|略纂|玄[義义]|文句|"
            "[樞枢]要|演[祕秘]|[義义][燈灯]|宗要|[遊游]意"
        ),
        "verses": "[論论]?[頌颂]",
        "treatise": "[論论]本?",
        "sutra": "[經经]",
        "vinaya": "律",
    }.items()
}
_ALIKE = str.maketrans("辨迦壹花娑", "辯伽一華沙")
"""Different characters that stand for each other in titles."""
_GENRE_WORDS = frozenset(folded_tokens("經論律頌疏記鈔抄釋"))

CLOSINGS = [re.compile(it) for it in ("者[。，．]", "[述釋释解贊赞疏][曰云]", "云云")]
OWN_TITLES = [
    re.compile(f"^({_HAN}{{1,24}}?[經经論论律頌颂疏記记釋释鈔钞])(?:卷.{{1,12}})?\\s*$", re.MULTILINE)
]
SCAFFOLDING = [
    re.compile(it)
    for it in (
        f"品第{_NUMBER}",
        f"卷(?:第{_NUMBER}|[上中下](?![云說说。，]))",
        "[詔诏制][譯译]",
        f"三藏{_HAN}{{1,14}}[譯译]",
        f"中[亦復复又]?[分有為为]+{_NUMBER}(?=[。：，．])",
        f"文[亦復复又]?[分有為为]+{_NUMBER}(?=[。：，．])",
        f"此即第?(?:初|{_NUMBER})",
        f"自下第{_NUMBER}",
        "述曰",
        "如是我[聞闻]|[聞闻]如是",
        "[歡欢]喜奉行|信受奉行",
    )
]


def frames(text: str) -> Iterator[Frame]:
    taken = set()
    for found in _BRACKETED.finditer(text):
        name = re.split("[．·‧・]", found[1])[0]
        is_named = name not in ("", "經", "经", "論", "论", "律")
        taken.add(found.end())
        opens = found.end() if found[2] else NO_QUOTATION
        yield Frame(found.start(1), found.start(1) + len(name) * is_named, opens, is_named, True, True)
    for found in _AFTER_GENRE.finditer(text):
        if found.end() not in taken and (frame := _after_genre(text, found)):
            taken.add(found.end())
            yield frame
    for found in _SAYING.finditer(text):
        if found.end() not in taken:
            name = _name_before(text, end := found.start())
            if _NAMELESS.search(name or text[end - 1 : end]):
                yield Frame(end, end, found.end(), False, True)
            elif 2 <= len(name) <= 5:
                yield Frame(end - len(name), end, found.end(), False, False)


def _after_genre(text: str, found: re.Match[str]) -> Frame | None:
    """A sūtra's 說 and 言 also follow 經 and 論 as plain verbs, and 論曰 begins a treatise's own prose."""
    end = found.start() + 1
    name = _name_before(text, found.start())
    is_plain = found[1][-1] in "云曰"
    if _POINTING.fullmatch(name) and text[found.start() - len(name) : end] not in ("百論", "百论"):
        is_own = text[found.start()] in "論论" and found[1] == "曰"
        is_cited = is_plain or text[found.start() - len(name) - 1 : found.start() - len(name)] in "如故"
        is_frame = not is_own and (is_cited or name.endswith("契"))
        return Frame(end, end, found.end(), False, True) if is_frame else None
    is_title = (is_plain or found.end() > found.end(1)) and len(name) <= LONGEST_SURE_NAME
    return Frame(end - len(name) - 1, end, found.end(), is_title, is_title)


def _name_before(text: str, end: int) -> str:
    letters = _LETTERS_BEFORE.search(text[max(end - LONGEST_NAME, 0) : end])
    return _LEADING.sub("", letters[0]) if letters else ""


def quotation_end(text: str, opens: int) -> int | None:
    if not (closer := _CLOSERS.get(text[opens : opens + 1])):
        return None
    end = text.find(closer, opens, opens + LONGEST_QUOTATION)
    return end if end > opens + 1 else None


def read_title(title: str) -> Title:
    bare = re.sub(r"[(（].*?[)）]|[《》\s]|^佛[說说]", "", title).translate(_ALIKE).replace("波若", "般若")
    genre, ending = next(
        ((genre, found[0]) for genre, pattern in _GENRES.items() if (found := pattern.search(bare))),
        (None, ""),
    )
    kept = [it for it in folded_tokens(ending.removesuffix("本")) if it not in _GENRE_WORDS]
    return Title((*folded_tokens(bare.removesuffix(ending)), *kept), genre)
