"""Whole works in both languages."""

import pytest

from tendrel.errors import ConflictError, NotFoundError
from tendrel.requests import Book, Scope
from tests.texts import EXAMPLES, literal_book, prose

pytestmark = pytest.mark.slow_in_the_suite

SUTRA, TIBETAN = EXAMPLES["lamp-sutra"], EXAMPLES["lamp-translation"]


def aligned(library, chinese=SUTRA, tibetan=TIBETAN):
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
    for side, text in (("chinese", SUTRA), ("tibetan", TIBETAN)):
        spans = (span for pair in pairs if (span := getattr(pair, side)))
        assert "".join("".join(span.text.split()) for span in spans) == "".join(text.split())


def test_an_alignment_is_stored_once_and_goes_with_its_text(wired):
    pairs = aligned(wired)
    assert wired.align("bo", "zh").state == "done"
    assert [(it.chinese, it.tibetan, it.sections) for it in wired.alignments("bo")] == [("zh", "bo", 1)]
    assert list(wired.sentences("zh", "bo", pairs[2].chinese.start, pairs[3].chinese.end)) == pairs[2:4]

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
    assert abs(pairs[0].chinese.start - len(before)) < 30


@pytest.mark.parametrize(
    ("chinese", "tibetan"), [("佛", "ཀ"), ("佛", TIBETAN), (SUTRA, "ཀ"), ("\U00030001" * 50, TIBETAN)]
)
def test_texts_with_next_to_nothing_in_them_have_next_to_no_pairs(library, chinese, tibetan):
    assert len(aligned(library, chinese, tibetan)) <= 1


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
