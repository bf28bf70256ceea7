"""The words by which a Sanskrit or Pāli book names a work and quotes it: "it is said in the ..., ... iti"."""

import re
from collections.abc import Iterator

from tendrel.lang.framing import COMMENTARY, NO_QUOTATION, Frame, Title
from tendrel.lang.sa.folding import folded_tokens

LONGEST_QUOTATION = 2000
LONGEST_UNMARKED = 300
"""A nameless frame that no sign sets off is sure only if its quotation ends within so many code points."""
LONGEST_NAME = 80

SHORT_TITLES: dict[str, str] = {}
OLDER_TERMS: list[str] = []
NEWER_TERMS: list[str] = []
CLOSINGS = [re.compile(r"(?:[iī]ty ?ādi|iti vacanāt|[iī]ty ?uktam?|tiādi|ti ettha|इत्यादि|इति वचनात्)")]
OWN_TITLES: list[re.Pattern[str]] = []
SCAFFOLDING = [
    re.compile(
        r"samāpt(?:aḥ|am|aṃ|ā)\b|niṭṭhit(?:o|aṃ|aṁ|ā)\b|(?:parivart|pariccheda|paṭal|adhyāy|varg)(?:aḥ|o|am|aṃ)\b"
        r"|tass[ -]?uddāna[ṃṁ]|समाप्त|परिवर्त[ःो]|परिच्छेदः|eva[ṃṁm] (?:mayā śruta|me suta)"
    )
]

_LETTER = r"[^\s\d/|।॥.,;:\-–—\[\]()“”]"
_GAP = r"[\s\-–—:/|।॥\"“‘]*"
_SAID = re.compile(
    rf"(?:ukta[mṃṁ]|okta[mṃṁ]|vutta[mṃṁñ]|[उो]क्त(?:म्|ं))"
    rf"(?: ?(?:ca|cā|hi|pi|cet(?:aṃ|aṁ)|het(?:aṃ|aṁ)|bhagavatā|च|हि|भगवता)\b)*"
    rf"(?:\s?(?P<name>{_LETTER}{{5,{LONGEST_NAME}}}(?:e|āyā[mṃṁ]|yā[mṃṁ]|े|ायाम्|ायां))(?!\w))?(?P<gap>{_GAP})"
)
_IN_A_WORK = re.compile(
    r"(?P<genre>sūtre|śāstre|tantre|paripṛcchāyā[mṃṁ]|sutte|suttante|jātake|nikāye|pakaraṇe|सूत्रे|शास्त्रे)"
    r"(?:\s?['’]?p[iy])?"
    rf"(?P<says>\s?(?:uktam?|uktaṃ|āha|coktam|coktaṃ|vutta[ṃṁ]))?(?P<pause>\s*[\-–—:]{_GAP})?"
)
_WORD_BEFORE = re.compile(f"{_LETTER}*$")
_LOCATIVE_BEFORE = re.compile(rf"({_LETTER}{{5,}}(?:e|yā[mṃṁ]))(?:\s?['’]?pi)?\s+c$")
_LIKE_A_TITLE = re.compile(
    "^[aā]rya|(?:samuccay|sa[ṃṁṅ]grah|āvatār|nirdeś|vyūh|ala[ṃṁṅ]kār|stotr|śatak|prakaraṇ|viniścay|vārt+ik)e$"
    "|(?:paripṛcch|pāramit)āyā[mṃṁ]$"
)
_LEADING = re.compile("^(?:yath|tath|c)?(?:[ou]ktam)?(?:[aā]rya|आर्य)?", re.IGNORECASE)
_SO = re.compile(r"\bit[iy]\b|[īe]ti\b|[”’]ti\b|इति")
_GENRES = {
    genre: re.compile(f"(?:{ending})\\w{{0,4}}$")
    for genre, ending in {
        COMMENTARY: "vṛtt|ṭīk|bhāṣy|vyākhy|pañjik|aṭṭhakath",
        "verses": "kārik",
        "sutra": "(?:mahāyāna)?sūtr|sutt(?:ant)?|सूत्र[ेम्ं]*",
        "treatise": "śāstr",
        "tantra": "tantr",
    }.items()
}


def frames(text: str) -> Iterator[Frame]:
    named = set()
    for found in _SAID.finditer(text):
        before = text[(low := max(found.start() - LONGEST_NAME, 0)) : found.start()]
        locative = _LOCATIVE_BEFORE.search(before)
        if found["name"]:
            named.add(found.end("name"))
            yield Frame(*found.span("name"), found.end(), _is_title(found["name"]), True)
        elif locative and _is_title(locative[1]):
            named.add(low + locative.end(1))
            yield Frame(low + locative.start(1), low + locative.end(1), found.end(), True, True)
        elif re.search(r"(?:yath|tath|yad|\bca?|hi)\W*$", before[-8:]) and not re.search(r"iti c$", before):
            is_marked = found["gap"].strip(" /|।॥")
            is_sure = is_marked or _SO.search(text, found.end(), found.end() + LONGEST_UNMARKED)
            yield Frame(found.start(), found.start(), found.end(), False, bool(is_sure))
    for found in _IN_A_WORK.finditer(text):
        word = _WORD_BEFORE.search(text[max(found.start() - LONGEST_NAME, 0) : found.start()])
        if found.end("genre") not in named and word and len(word[0]) > 4:
            opens = found.end() if found["says"] or found["pause"] else NO_QUOTATION
            yield Frame(found.start() - len(word[0]), found.end("genre"), opens, opens != NO_QUOTATION, True)


def _is_title(name: str) -> bool:
    title = read_title(name)
    return bool(title.core) and bool(title.genre or _LIKE_A_TITLE.search(name))


def quotation_end(text: str, opens: int) -> int | None:
    found = _SO.search(text, opens + 1, opens + LONGEST_QUOTATION)
    return found.start() if found else None


def read_title(title: str) -> Title:
    """A title's last syllable changes with its case, and so is left out unless a genre follows it."""
    bare = _LEADING.sub("", re.sub(r"\(.*?\)|\[.*?\]|[\s\-]", "", title.partition(":")[-1] or title).lower())
    genre, ending = next(
        ((genre, found[0]) for genre, pattern in _GENRES.items() if (found := pattern.search(bare))),
        (None, ""),
    )
    stem = bare.removesuffix(ending) if ending else re.sub("(?:āy|y)ā[mṃṁ]$", "ā", bare)
    return Title(tuple(folded_tokens(stem)[:-1]), genre)
