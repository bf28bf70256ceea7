"""Looking up citations in stored texts, without a library."""

import re
from itertools import combinations_with_replacement

import pytest

from tendrel.errors import BadInputError, NotFoundError
from tendrel.queries.citations import find, work_and_place
from tendrel.requests import Mark
from tendrel.runtime import notices
from tendrel.store.text import StoredText

COLUMNS = [f"0465a{line}" for line in (11, 12, 13, 14, 16)] + ["0465b01", "0465b03", "0466a02"]
REFS = {
    "T1600": [f"T31n1600_p{line}" for line in ("a001a01", *COLUMNS)],
    "T0031": ["T01n0031_p0813a01"],
    "T0236a": ["T08n0236ap0752c10"],
    "T0220": ["T05n0220ap0001a01", "T05n0220ap0001a02", "T06n0220bp0001a01"],
    "JA042": ["J01nA042_p0793a01"],
    "D71": [f"D71 {it}" for it in ("182a", "182a.1", "182a.3", "182a.4", "182a.5", "182b.1", "182xa.1")],
    "D8": ["D8 vol.14 1b.1", "D8 vol.14 1b.2", "D8 vol.15 1b.1"],
    "D75": ["D75 381b", "D75 382a", "D75 382b"],
    "KR5c0057": [f"KR5c0057 {it}" for it in ("1.1a.1", "1.1a.2", "1.1b.1", "2.1a.1", "2.1a.2")],
    "P1": ["P1 img.7", "P1 img.8", "P1 img.10"],
    "12": ["12 3.1", "12 3.12", "12 seq.2.1", "12 12.1"],
    "my book": ["folio 10", "folio 20", "v. 1-2", "v. 3-4"],
}


def stored(refs):
    """Each line's text is its own citation."""
    starts = [sum(len(ref) + 1 for ref in refs[:count]) for count in range(len(refs))]
    marks = [Mark(offset=start, ref=ref) for start, ref in zip(starts, refs, strict=True)]
    return StoredText.of("".join(f"{ref}\n" for ref in refs), marks)


TEXTS = {work: stored(refs) for work, refs in REFS.items()} | {"w": StoredText.of("甲乙丙\n丁戊\n己\n", [])}


def show(citation, lines=1):
    """The lines, and what the caller is told."""
    work, place = work_and_place(TEXTS.__contains__, citation)
    with notices.collecting() as told:
        return TEXTS[work].cut(*find(TEXTS[work], work, place, lines)).splitlines(), " ".join(told)


CITED = {
    ("T31n1600_p0465a12", "T31n1600_p0465a12"): [
        *("T1600 465a12", "T1600, 465a12", "T31n1600_p0465a12║", "T31n1600_p0465a12(00)║如是-我聞"),
        *(
            "T1600_.31.0465a12",
            "T1600_.31.0465a12: 如是",
            "T1600 p465a12",
            "T. 1600, 31: 465a12",
            "T 1600 465a.12",
        ),
        *("Taishō no. 1600, vol. 31, p. 465a12", "T31.1600.465a12", "(CBETA, T31, no. 1600, p. 465, a12)"),
        *(
            "Ｔ１６００　４６５ａ１２",
            "大正藏1600, 465上12",
            "T31n1600_001:0465a12",
            "T1600.465a12.",
            "T31 no.1600 465a12",
        ),
    ],
    ("T31n1600_p0465a12", "T31n1600_p0465a14"): [
        *("T1600, 465a12-14", "T1600 465a12\N{EN DASH}4", "T1600 465a12 - a14", "T1600_.31.0465a12-0465a14"),
        "(CBETA 2024.R1, T31, no. 1600, p. 465a12-14 // Z 2:15, p. 4)",
    ],
    ("T31n1600_p0465a16", "T31n1600_p0465b03"): ["T1600 465a16-b3", "T1600 465a16-465b", "T1600 465a16-b"],
    ("T31n1600_p0465b03", "T31n1600_p0466a02"): ["CBETA, T31, no. 1600, p. 465, b3-p. 466, a2"],
    ("T31n1600_p0465a11", "T31n1600_p0465a11"): ["T1600 465", "T1600_p0465", "T1600 465a"],
    ("T31n1600_pa001a01", "T31n1600_pa001a01"): ["T1600", "T31n1600", "CBETA, T31, no. 1600, p. a1a1"],
    ("T01n0031_p0813a01", "T01n0031_p0813a01"): ["T31 813a1", "T31, 813a1"],
    ("T08n0236ap0752c10", "T08n0236ap0752c10"): ["T236a 752c10", "T0236a.08.0752c10", "T08n0236ap0752c10"],
    ("T06n0220bp0001a01", "T06n0220bp0001a01"): ["T0220_.06.0001a01", "T06, no. 220, p. 1a1"],
    ("J01nA042_p0793a01", "J01nA042_p0793a01"): ["CBETA, J01, no. A042, p. 793a1", "JA042 793a1"],
    ("D71 182a.3", "D71 182a.3"): [
        *(
            "D71 182a3",
            "Toh 71 182a.3",
            "Tōh. no. 71, fol. 182a, l. 3",
            "D 71, mdo sde, ca, 182a3",
            "D0071 182r3",
        ),
        "Toh 71, vol. 43 (dkon brtsegs, ca), folio 182.a.3",
    ],
    ("D71 182a.3", "D71 182a.5"): ["D71 f. 182a3-5", "D71 182a.3-182a.5", "Derge 71, ff. 182a3\N{EN DASH}a5"],
    ("D71 182a.5", "D71 182b.1"): ["D71 182a5-b1", "D71 182a.5-182b"],
    ("D8 vol.15 1b.1", "D8 vol.15 1b.1"): ["Toh 8, vol. 15, f. 1b1"],
    ("KR5c0057 2.1a.2", "KR5c0057 2.1a.2"): ["KR5c0057_tls_002-1a.2", "KR5c0057 2/1a2", "KR5c0057 2:1a2"],
    ("P1 img.8", "P1 img.8"): ["P1 8", "P1 image 8"],
    ("12 12.1", "12 12.1"): ["12 12", "12 p. 12"],
}


@pytest.mark.parametrize("ends", CITED, ids="-".join)
def test_citations_are_taken_as_scholars_write_them(ends):
    found = {citation: show(citation) for citation in CITED[ends]}
    assert {it: (lines[0], lines[-1], told) for it, (lines, told) in found.items()} == dict.fromkeys(
        found, (*ends, "")
    )


@pytest.mark.parametrize("work", REFS)
def test_every_spans_citation_leads_back_to_its_lines(work):
    text, refs = TEXTS[work], REFS[work]
    starts = text.line_starts.tolist()
    for first, last in combinations_with_replacement(range(len(refs)), 2):
        cited = text.cite_range(work, starts[first] + 1, starts[last + 1])
        assert (cited is None) == (first == last)
        prefix = "my book " * (work == "my book")
        assert show(prefix + (cited or refs[first]))[0] == refs[first : last + 1], cited


@pytest.mark.parametrize(
    ("work", "first", "last", "cited"),
    [
        ("T1600", 2, 4, "T31n1600_p0465a12-14"),
        ("T1600", 2, 6, "T31n1600_p0465a12-b01"),
        ("T0220", 1, 2, "T05n0220ap0001a02-T06n0220bp0001a01"),
        ("D71", 2, 4, "D71 182a.3-5"),
        ("D71", 4, 5, "D71 182a.5-182b.1"),
        ("D8", 1, 2, "D8 vol.14 1b.2-vol.15 1b.1"),
        ("w", 0, 1, "w 1:1-2:1"),
    ],
)
def test_a_range_gives_only_the_units_that_change(work, first, last, cited):
    starts = TEXTS[work].line_starts.tolist()
    assert TEXTS[work].cite_range(work, starts[first], starts[last] + 1) == cited


def test_a_work_without_marks_is_cited_by_line_and_column():
    shown = [show(*it)[0] for it in (["w 1:2-2:1"], ["w 2-3"], ["w 2", 2], ["w, line 3"])]
    assert shown == [["乙丙", "丁"], ["丁戊", "己"], ["丁戊", "己"], ["己"]]


@pytest.mark.parametrize(
    ("citation", "last", "remark"),
    [
        ("T1600 465a12-15", "T31n1600_p0465a14", "no mark for 15, so the range ends at T31n1600_p0465a14"),
        ("T220 1a1", "T05n0220ap0001a01", "more than once.*next is T06n0220bp0001a01"),
        ("D8 1b.1", "D8 vol.14 1b.1", "next is vol.15 1b.1"),
        ("KR5c0057 1a.2", "KR5c0057 1.1a.2", "next is 2.1a.2"),
        ("D75 381b3-382a2", "D75 382a", "^The lines of D75 are not numbered, so whole pages are given.$"),
    ],
)
def test_the_caller_is_told_where_the_answer_is_not_just_what_was_cited(citation, last, remark):
    lines, told = show(citation)
    assert (lines[-1], bool(re.search(remark, told))) == (last, True)


@pytest.mark.parametrize(
    "citation",
    ["T1600 465a15", "T30n1600_p0465a12", "T1600 chapter 465", "D71 3", "D71 182a.2", "w 9", "P1 1"],
)
def test_a_place_that_a_work_lacks_is_not_found(citation):
    with pytest.raises(NotFoundError, match="Its citations run from"):
        show(citation)


def test_an_id_that_looks_like_a_canons_number_keeps_its_place_as_written():
    assert [work_and_place(TEXTS.__contains__, it) for it in ("T1600 2:4", "P1 卷上")] == [
        ("T1600", "2:4"),
        ("P1", "卷上"),
    ]


def test_a_volume_is_not_taken_for_a_work():
    assert work_and_place(TEXTS.__contains__, "T31, no. 1585, p. 7c12")[0] == "T1585"


@pytest.mark.parametrize("citation", ["T1600 465a14-12", "D71 182b1-182a3", "w 3-2"])
def test_a_reversed_range_is_refused(citation):
    with pytest.raises(BadInputError, match="before it begins"):
        show(citation)
