"""Whole works in both languages."""

import re
import warnings
from types import SimpleNamespace

import pytest

from tendrel.errors import BadInputError, ConflictError, IncompleteWarning, NotFoundError
from tendrel.requests import Book, Details, PairFix, Scope
from tendrel.store.access import clearance_of
from tests.texts import EXAMPLES, literal_book, prose

pytestmark = pytest.mark.slow_in_the_suite

SUTRA, TIBETAN = EXAMPLES["lamp-sutra"], EXAMPLES["lamp-translation"]


def aligned(library, chinese=SUTRA, tibetan=TIBETAN):
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "The new text of .. ends its alignment")
        library.ingest([literal_book("zh", chinese), literal_book("bo", tibetan)])
    [job] = library.finish([library.align("zh", "bo")])
    assert (job.state, job.error) == ("done", None)
    return list(library.sentences("zh", "bo"))


def partner(pairs, chinese):
    [pair] = (pair for pair in pairs if pair.chinese and chinese in pair.chinese.text.replace("\n", ""))
    return pair.tibetan.text if pair.tibetan else None


def test_sentences_are_paired_and_an_omission_is_listed(wired):
    pairs = aligned(wired)
    assert partner(pairs, "我住此久").startswith(("བདག་འདིར", "མུན་པ་དེ་ཡང"))
    assert partner(pairs, "負藥而去") == TIBETAN.split("\n")[-2]
    assert partner(pairs, "朝夕搖櫓") is None
    assert_all_is_listed(pairs)


def test_an_alignment_is_stored_once_and_goes_with_its_text(wired):
    pairs = aligned(wired)
    assert wired.align("bo", "zh").state == "done"
    assert [(it.chinese, it.tibetan, it.sections) for it in wired.alignments("bo")] == [("zh", "bo", 1)]
    assert list(wired.sentences("zh", "bo", pairs[2].chinese.start, pairs[3].chinese.end)) == pairs[2:4]
    assert list(wired.sentences("bo", "zh", from_row=3)) == pairs[3:]

    with pytest.warns(IncompleteWarning, match="The new text of zh ends its alignment with bo"):
        wired.ingest([literal_book("zh", EXAMPLES["lamp-retranslation"])])
    assert wired.alignments("bo") == []
    with pytest.raises(NotFoundError, match="not been aligned"):
        wired.sentences("zh", "bo")


def test_the_job_of_a_removed_partner_is_cancelled(wired):
    wired.ingest([literal_book("zh", SUTRA), literal_book("bo", TIBETAN)])
    job = wired.align("zh", "bo")
    wired.remove("bo")
    assert wired.finish([job])[0].state == "cancelled"


def test_a_text_is_found_inside_a_collection(library):
    before = prose(3000, 0) + "。"
    pairs = aligned(library, before + SUTRA + prose(3000, 1))
    assert "སྨན་ཁུར" in partner(pairs, "負藥而去")
    assert abs(next(it for it in pairs if all(it.sides)).chinese.start - len(before)) < 30
    assert max(len(it.chinese.text) for it in pairs if it.chinese) < 400


@pytest.mark.parametrize(
    ("chinese", "tibetan"), [("佛", "ཀ"), ("佛", TIBETAN), (SUTRA, "ཀ"), ("\U00030001" * 50, TIBETAN)]
)
def test_texts_with_next_to_nothing_in_them_have_next_to_no_pairs(library, chinese, tibetan):
    pairs = aligned(library, chinese, tibetan)
    assert sum(all(pair.sides) for pair in pairs) <= 1
    assert_all_is_listed(pairs, chinese, tibetan)


def test_the_translation_is_the_first_counterpart_both_ways(wired):
    wired.ingest(Book(id=work, text=text, passes=["vectors"]) for work, text in EXAMPLES.items())
    first, second, *_ = wired.counterparts("lamp-sutra")
    assert (first.work, first.score > 1.5 * second.score) == ("lamp-translation", True)
    assert wired.counterparts("lamp-translation")[0].work in ("lamp-sutra", "lamp-retranslation")
    assert wired.counterparts("lamp-sutra", Scope(exclude=[first.work]))[0].work == second.work


def test_counterparts_need_vectors(library):
    library.ingest([literal_book("zh", SUTRA), literal_book("bo", TIBETAN)])
    with pytest.raises(ConflictError, match="Add them again with every pass"):
        library.counterparts("zh")


def span_of(work, words):
    start = {"zh": SUTRA, "bo": TIBETAN}[work].index(words)
    return {"work": work, "start": start, "end": start + len(words)}


def fixed(library, *spans):
    [job] = library.finish([library.fix_pair("bo", "zh", PairFix(spans=spans))])
    assert job.state == "done"
    return list(library.sentences("zh", "bo"))


def assert_all_is_listed(pairs, chinese=SUTRA, tibetan=TIBETAN):
    for side, text in (("chinese", chinese), ("tibetan", tibetan)):
        spans = sorted((span for pair in pairs if (span := getattr(pair, side))), key=lambda it: it.start)
        assert "".join("".join(span.text.split()) for span in spans) == "".join(text.split())


def test_a_fixed_pair_stays_as_it_is_and_the_rest_is_aligned_around_it(wired):
    before = aligned(wired)
    pairs = fixed(wired, span_of("zh", "智慧亦爾"), span_of("bo", "ཤེས་རབ་ཀྱང་དེ་བཞིན་ཏེ"))
    [row] = (pair for pair in pairs if pair.fix)
    assert (row.chinese.text, row.tibetan.text, row.score) == ("智慧亦爾，", "ཤེས་རབ་ཀྱང་དེ་བཞིན་ཏེ།", 1)
    assert partner(pairs, "一念若起").startswith("སེམས་སྐད་ཅིག")
    assert_all_is_listed(pairs)
    assert [(it.id, it.texts[1]) for it in wired.fixes("bo", "zh")] == [(row.fix, "智慧亦爾")]

    wired.finish([wired.undo_fix("zh", "bo", row.fix)])
    assert (list(wired.sentences("zh", "bo")), wired.fixes("zh", "bo")) == (before, [])


def test_a_fix_may_cross_other_pairs_or_have_one_side_and_replaces_what_it_overlaps(library):
    aligned(library)
    pairs = fixed(library, span_of("zh", "負藥而去"), span_of("bo", "ཤེས་རབ་ཀྱང་དེ་བཞིན་ཏེ"))
    assert partner(pairs, "負藥而去") == "ཤེས་རབ་ཀྱང་དེ་བཞིན་ཏེ།"
    assert_all_is_listed(pairs)
    pairs = fixed(library, span_of("zh", "歡喜作禮，負藥而去"))
    assert [(it.chinese.text, it.tibetan) for it in pairs if it.fix] == [("歡喜作禮，負藥而去。", None)]
    assert_all_is_listed(pairs)


def test_a_fix_follows_its_text_into_a_new_revision_or_is_reported(library):
    aligned(library)
    fixed(library, span_of("zh", "朝夕搖櫓"))
    assert [it.chinese.text for it in aligned(library, "序曰。" + SUTRA) if it.fix] == ["朝夕搖櫓，"]
    assert not any(it.fix for it in aligned(library, SUTRA.replace("搖櫓", "鼓棹")))
    assert "no longer have their text" in library.alignments("zh")[0].warnings[0]
    assert [it.starts for it in library.fixes("zh", "bo")] == [None]


@pytest.mark.parametrize(
    "changed",
    [
        lambda text: prose(400, "preface") + text,
        lambda text: text.replace("朝夕搖櫓，", "朝夕\n搖櫓，"),
        lambda text: text.replace("搖櫓，不", "搖橹，不"),
    ],
)
def test_a_fix_on_a_refrain_stays_with_its_own_place(library, changed):
    refrain = "朝夕搖櫓，不捨晝夜。"
    text = SUTRA + "".join(prose(100, verse) + refrain for verse in range(5))
    aligned(library, text)
    start = text.rindex(refrain)
    fixed(library, {"work": "zh", "start": start, "end": start + len(refrain)})
    rows = aligned(library, new := changed(text))
    assert [it.chinese.start for it in rows if it.fix] == [new.rindex("朝夕")]


def test_a_fix_waits_for_a_removed_work_until_a_purge_and_its_number_is_not_used_again(wired):
    aligned(wired)
    fixed(wired, span_of("zh", "朝夕搖櫓"))
    [first] = wired.fixes("zh", "bo")
    wired.remove("zh")
    assert [(it.fix, it.chinese.text) for it in aligned(wired, "序曰。" + SUTRA) if it.fix] == [
        (first.id, "朝夕搖櫓，")
    ]
    wired.remove("bo", purge=True)
    assert not any(it.fix for it in aligned(wired))
    assert [it.fix > first.id for it in fixed(wired, span_of("zh", "朝夕搖櫓")) if it.fix] == [True]


def test_a_fix_whose_passage_is_cut_short_waits_for_the_whole_of_it(library):
    aligned(library)
    start = SUTRA.index("智慧亦爾")
    fixed(library, {"work": "zh", "start": start, "end": start + 21})
    [whole] = library.fixes("zh", "bo")
    assert not any(it.fix for it in aligned(library, SUTRA[: start + 12] + SUTRA[start + 22 :]))
    aligned(library)
    assert library.fixes("zh", "bo") == [whole]


def test_parts_of_two_languages_that_do_not_correspond_are_not_collated(library):
    aligned(library)
    with pytest.raises(BadInputError, match="No sentence of bo is aligned with one of zh"):
        library.collate(["zh:0-27", f"bo:{len(TIBETAN) - 100}-{len(TIBETAN)}"])


def test_a_fix_against_a_restricted_work_is_hidden_from_whoever_takes_its_id(library):
    aligned(library)
    fixed(library, span_of("zh", "朝夕搖櫓"))
    library.describe("bo", Details(access="staff"))
    library.remove("bo")
    public = library.seen_with(clearance_of([]))
    public.ingest([literal_book("bo", EXAMPLES["ferry-verses"])])
    assert (len(public.fixes("zh", "bo")), len(library.fixes("zh", "bo"))) == (0, 1)


def test_a_lost_fix_shows_a_restricted_text_only_to_its_readers(library):
    aligned(library)
    fixed(library, span_of("zh", "朝夕搖櫓"))
    library.describe("zh", Details(access="staff"))
    aligned(library, SUTRA.replace("朝夕搖櫓", "日日鼓棹"))
    library.describe("zh", Details(access="public"))
    assert [it.texts[0] for it in library.fixes("zh", "bo")] == ["朝夕搖櫓"]
    assert library.seen_with(clearance_of([])).fixes("zh", "bo") == []


def test_a_fix_that_arrives_while_the_works_are_being_aligned_is_not_lost(context, wired, monkeypatch):
    aligner, fixes = context.services.cross_aligner, [PairFix(spans=[span_of("zh", "智慧亦爾")])]
    align = aligner.align

    def interrupted(*arguments):
        while fixes:
            wired.fix_pair("zh", "bo", fixes.pop())
        return align(*arguments)

    monkeypatch.setattr(context.services, "cross_aligner", SimpleNamespace(align=interrupted))
    assert [it.chinese.text for it in aligned(wired) if it.fix] == ["智慧亦爾，"]


@pytest.mark.parametrize(
    ("fix", "error", "message"),
    [
        ({"spans": [span_of("zh", "智慧"), span_of("zh", "老人")]}, BadInputError, "one passage of"),
        ({"spans": [{"work": "zh", "start": 5, "end": 9999}]}, BadInputError, "no range"),
        ({"spans": [span_of("zh", "：「")]}, BadInputError, "only punctuation"),
        ({"spans": [span_of("zh", "智慧")], "revisions": {"bo": 2}}, ConflictError, "has been replaced"),
    ],
)
def test_a_fix_that_cannot_hold_is_refused(library, fix, error, message):
    library.ingest([literal_book("zh", SUTRA), literal_book("bo", TIBETAN)])
    with pytest.raises(error, match=message):
        library.fix_pair("zh", "bo", PairFix(**fix))
    with pytest.raises(NotFoundError, match="no fix 1"):
        library.undo_fix("zh", "bo", 1)


def test_works_that_translate_nothing_of_each_other_are_listed_apart_and_say_so(library):
    pairs = aligned(library, chinese := prose(600, 0), EXAMPLES["ferry-verses"])
    assert not any(all(pair.sides) for pair in pairs)
    assert_all_is_listed(pairs, chinese, EXAMPLES["ferry-verses"])
    assert "List the counterparts" in library.alignments("zh")[0].warnings[0]


def test_rows_end_at_punctuation_or_else_between_words(library):
    assert all(not it.chinese.text[-1].isalpha() for it in aligned(library) if it.chinese)
    bare = "".join(filter(str.isalpha, SUTRA))
    ends = {it.chinese.end for it in aligned(library, bare) if it.chinese}
    words = ("比丘", "世尊", "老人", "智慧", "愚癡", "菩薩", "歡喜", "譬如")
    assert len(ends) > 5
    assert ends.isdisjoint(it.start() + 1 for word in words for it in re.finditer(word, bare))
