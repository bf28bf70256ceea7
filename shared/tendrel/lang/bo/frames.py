"""The words by which a Tibetan book names a work and quotes it: "in the ..., ..., so it is said"."""

import re
from collections.abc import Iterator

from tendrel.lang.bo._short_titles import SHORT_TITLES as SHORT_TITLES
from tendrel.lang.bo.folding import folded_tokens
from tendrel.lang.bo.particles import STOP_WORDS
from tendrel.lang.framing import COMMENTARY, NO_QUOTATION, Frame, Title

LONGEST_NAME = 110
LONGEST_QUOTATION = 3000
"""Both are in code points."""
LONGEST_UNSURE_NAME = 12
"""In syllables."""

_T = "[་༌]"
_SHAD = "[།༑༔]"
_THUS = f"(?:ཇི|འདི|དེ){_T}སྐད{_T}(?:དུ|ཅེས)"
# A second shad would end a line of verse.
_PAUSE = f"{_T}?{_SHAD}(?!\\s*{_SHAD})\\s*"
_SAID = f"གསུངས|བཀའ{_T}སྩལ"
_FROM = re.compile(
    f"{_T}(?:(?P<from>ལས|ཞལ{_T}(?:སྔ{_T})?ནས)|དུ|ཏུ)(?:{_T}(?:ཀྱང|ཡང|ནི))?(?:{_T}{_THUS})?"
    f"(?:(?P<pause>{_PAUSE})|{_T}(?:ཇི{_T}སྐད{_T})?(?:(?P<said>{_SAID})|འབྱུང|བཤད|བསྟན|ཤེས{_T}པར{_T}བྱ)"
    f"(?P<follows>{_T}(?:ཏེ|སྟེ|[པབ](?:{_T}(?:ནི|ལྟ{_T}བུ{_T}སྟེ))?){_PAUSE})?)"
)
_CLAUSE_BEFORE = re.compile(r"[^།༑༔༎\s]*$")
_LEADING = re.compile(
    f"^(?:.*{_T})?(?:སྐད{_T}དུ|(?:ཇི|འདི|དེ){_T}སྐད(?!{_T}དུ)|དེ{_T}བཞིན{_T}དུ|ཕྱིར|ལྟར|ཀྱང|ཡང(?!{_T}དག)|ནི|ཏེ|སྟེ|རེ{_T}ཞིག"
    f"|ལྡན{_T}འདས{_T}ཀྱིས|(?:དེས|ཡིན|ལྟ|བས|པས){_T}ན|[ཞཅ]ེས(?!{_T}བྱ{_T}བ(?!{_T}ལ))|སོགས{_T}པ)(?:{_T}|$)"
    f"|^.+?{_T}(?=འཕགས{_T}པ{_T})"
)
_NAMELESS = re.compile(
    f"(?:(?:འདི|དེ|གང|གཞན|མདོ|སྡེ|ཉིད|དག|ལུང|རྒྱུད|གཞུང|གསུང|རབ|བསྟན|བཅོས|འགྲེལ|པ|རྣམས|ཇི|སྐད|ཀྱི|འདིའི|དེའི){_T}?)*"
)
_ONLY_IN_TITLES = re.compile(f"^འཕགས{_T}པ|(?:མདོ|སྡེ|རྒྱུད|ཞུས{_T}པ|འགྲེལ{_T}པ|ཞེས{_T}བྱ{_T}བ|རྒྱན)$")
_ADVERB = re.compile("(?:བཞིན|སྐད|ཀུན|གང|གོང|འོག|ཕྱིར|ཆེད|སླད|ནང|མདུན|ཅད)$")
_COLOPHON = re.compile(f"[^།]{{0,160}}(?:ལེའུ|རབ{_T}ཏུ{_T}བྱེད{_T}པ|རྫོགས{_T}སོ)")
_SO = re.compile("(?<=[་༌།༑༔ ])[ཞཅཤ]ེས(?<![་༌]ཤེས)(?=[་༌། ])(?![་༌]རབ)")

OLDER_TERMS: list[str] = []
NEWER_TERMS: list[str] = []
CLOSINGS = [
    re.compile(f"[ཞཅ]ེས{_T}(?:བྱ{_T}བ{_T}(?:ནི|ལ{_T}སོགས|སྨོས|གསུངས)|པ{_T}(?:ནི|སྟེ|ལ{_T}སོགས)|སོགས|གསུངས|བཤད|འབྱུང)")
]
OWN_TITLES = [re.compile(f"བོད{_T}སྐད{_T}དུ[་༌།༑༔\\s]*([^།༑༔༎]{{4,400}})")]
SCAFFOLDING = [
    re.compile(it)
    for it in (
        f"བམ{_T}པོ{_T}",
        f"ལེའུ{_T}(?:སྟེ|[^།]{{0,30}}པ?འོ)",
        f"རབ{_T}ཏུ{_T}བྱེད{_T}པ{_T}[^།]{{0,40}}(?:པའོ|འགྲེལ{_T}པ)",
        f"རྫོགས{_T}སྷ?ོ(?=[།༎]{{2}}|། །)",
        f"གར{_T}(?:སྐད{_T}དུ|གྱི{_T}མཁན{_T}པོ)",
        f"བོད{_T}སྐད{_T}དུ",
        f"ལོ{_T}ཙ[ཱྭྪ]{{0,2}}{_T}བ",
        f"གཏན{_T}ལ{_T}ཕབ{_T}པ(?:འོ)?{_T}?།",
        f"ཕྱག{_T}འཚལ{_T}ལོ",
        f"བདག{_T}གིས{_T}ཐོས{_T}པ{_T}དུས",
        f"མངོན{_T}པར{_T}བསྟོད{_T}དོ",
        f"བཀའ{_T}སྩལ{_T}(?:པ|ཏོ){_T}?།",
        f"སྐད{_T}ཅེས{_T}(?:གསོལ|སྨྲས){_T}[ཏས]ོ",
        f"པ[ོ]?{_T}ལ{_T}(?:ཡང{_T})?(?:གཉིས|གསུམ|བཞི|ལྔ)(?:{_T}(?:སྟེ|ཏེ|ལས))?།",
    )
]

_IGNORED = frozenset([*STOP_WORDS, *folded_tokens("བྱ མ མོ མའི པོའི པོས ཏོ འི")]) - {"དག", "སོ"}
_HONORIFICS = re.compile(
    f"^(?:འཕགས{_T}པ|དཔལ|བཅོམ{_T}ལྡན{_T}འདས{_T}མ|ཡུམ)(?={_T}.)|(?:ཤིན{_T}ཏུ{_T}རྒྱས{_T}པ{_T}ཆེན{_T}པོའི|ཐེག{_T}པ{_T}ཆེན{_T}པོའི)(?={_T}མདོ(?!{_T}སྡེའི))"
)
_GENRES = {
    genre: re.compile(f"{_T}(?:{ending})(?:{_T}(?:ཞེས|ཅེས){_T}བྱ{_T}བ)?$")
    for genre, ending in {
        "verses": f"ཚིག{_T}ལེའུར{_T}བྱས{_T}པ|ཚིགས{_T}སུ{_T}བཅད{_T}པ",
        "sutra": f"མདོ(?:{_T}སྡེ)?",
        "tantra": f"རྒྱུད(?:{_T}ཀྱི{_T}རྒྱལ{_T}པོ)?",
    }.items()
}
_EXPLAINING = re.compile(
    f"(?:འི|ཀྱི|གྱི|གི){_T}(?:རྒྱ{_T}ཆེར{_T}|རྣམ{_T}པར{_T}|དཀའ{_T}|རང{_T})?(?:འགྲེལ|བཤད)|ཊཱི{_T}ཀ|(?:རྣམ{_T}པར|རྒྱ{_T}ཆེར|དཀའ){_T}(?:འགྲེལ|བཤད)"
)


def frames(text: str) -> Iterator[Frame]:
    for found in _FROM.finditer(text):
        if not ((is_from := bool(found["from"])) or found["pause"]):
            continue
        clause = _CLAUSE_BEFORE.search(text[max((end := found.start()) - LONGEST_NAME, 0) : end])
        name = _LEADING.sub("", _LEADING.sub("", clause[0])) if clause else ""
        if not is_from and _ADVERB.search(name) and not _NAMELESS.fullmatch(name):
            continue
        is_nameless, is_title = _NAMELESS.fullmatch(name), bool(_ONLY_IN_TITLES.search(name))
        if not found["pause"]:
            yield from _with_verb(text, found, "" if is_nameless else name, is_title)
        elif _COLOPHON.match(text, found.end()) or quotation_end(text, found.end()) is None:
            continue
        elif is_nameless:
            if is_from or text.endswith(("ཇི་སྐད", "ཇི༌སྐད"), 0, end):
                yield Frame(end, end, found.end(), False, True)
        elif is_title or len(re.findall(_T, name)) < LONGEST_UNSURE_NAME:
            is_title = is_title or "ཀྱང" in found[0] or "སྐད" in found[0] + (clause[0] if clause else "")
            yield Frame(end - len(name), end, found.end(), is_title and is_from, is_from)


def _with_verb(text: str, found: re.Match[str], name: str, is_title: bool) -> Iterator[Frame]:
    """Only a book or a teacher "says" something. A thing may also "arise from" or be "shown by" another."""
    end, is_said = found.start(), bool(found["said"])
    is_opening = (is_said or is_title) and found["follows"] and quotation_end(text, found.end()) is not None
    opens = found.end() if is_opening else NO_QUOTATION
    if not name:
        if is_opening and is_said:
            yield Frame(end, end, opens, False, True)
    elif (is_title and is_said) or len(re.findall(_T, name)) < LONGEST_UNSURE_NAME:
        is_book = found["from"] == "ལས" and ((is_said and is_title) or bool(is_opening))
        yield Frame(end - len(name), end, opens, is_book, is_book or (is_said and bool(is_opening)))


def quotation_end(text: str, opens: int) -> int | None:
    found = _SO.search(text, opens, opens + LONGEST_QUOTATION)
    return found.start() if found else None


def read_title(title: str) -> Title:
    bare = _HONORIFICS.sub("", re.sub(r"[།༑༔༎༄༅\[\]\s]", "", title).strip("་༌"))
    genre, ending = next(
        ((genre, found[0]) for genre, pattern in _GENRES.items() if (found := pattern.search(bare))),
        (None, ""),
    )
    core = (_stem(it) for it in folded_tokens(bare.removesuffix(ending)) if it not in _IGNORED)
    return Title(tuple(core), COMMENTARY if _EXPLAINING.search(bare) and genre != "sutra" else genre)


def _stem(form: str) -> str:
    """A syllable without the particle that is written into it, as ཆེའི and ཆེས have."""
    return re.sub("(?<=[\u0f72-\u0f7c])(?:འི|ས|ར)$|འི$|འ$", "", form)
