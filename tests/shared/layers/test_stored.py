"""Tagging as a pass, sources, and corrections, in both wirings."""

import pytest

from tendrel.errors import BadInputError, ConflictError, NotFoundError, UnavailableError
from tendrel.jobs import stages, worker
from tendrel.options import Pass, Stage
from tendrel.requests import Annotating, Book, Edit, LayerFilter
from tendrel.text import layer_spans
from tests.books import FIRST, HEADING, TREATISE, VERSES, place
from tests.texts import EXAMPLES, literal_book, partners

pytestmark = pytest.mark.slow_in_the_suite

QUOTATIONS = LayerFilter(layer=["quotation"], sources=5)
MORAL = "དེས་ན་ཕན་བཏགས་ཀྱང་ལན་ལ་རེ་བ་མེད་པར་བྱའོ། །"


def book(work="treatise", text=TREATISE, **details):
    return Book(id=work, text=text, passes=["literal", "layers"], **details)


def edit(action, layer, part, to=None, revision=1):
    moved = dict(zip(("to_start", "to_end"), place(to), strict=True)) if to else {}
    return Edit(
        revision=revision, action=action, layer=layer, start=place(part)[0], end=place(part)[1], **moved
    )


def corrected(library):
    where = LayerFilter(origin=["accepted", "moved", "added", "rejected"])
    return [(it.origin, it.text) for it in library.layers("treatise", where)]


def failing(error):
    def fail(*_):
        raise error

    return fail


def test_a_tibetan_book_gets_the_layers_of_its_text_piece_by_piece(wired, monkeypatch):
    monkeypatch.setattr(layer_spans, "PIECE", 700)
    tibetan, chinese = wired.ingest([book(text=TREATISE * 5), book("sutra", EXAMPLES["lamp-sutra"])])
    assert (tibetan.passes_done, chinese.passes) == (["literal", "layers"], ["literal"])
    stored, asked = wired.layers("treatise"), wired.annotate(Annotating(text=TREATISE * 5))
    fields = {"layer", "start", "end", "text", "confidence", "model"}
    assert [it.model_dump(include=fields) for it in stored] == [it.model_dump() for it in asked] != []
    assert HEADING in [section.title for section in wired.outline("treatise")]


def test_a_text_that_is_not_tibetan_is_refused(library):
    with pytest.raises(BadInputError, match="not Tibetan"):
        library.submit(Book(id="sutra", text=EXAMPLES["lamp-sutra"], passes=["layers"]))
    with pytest.raises(BadInputError, match="not Tibetan"):
        library.annotate(
            Annotating(text="The word ཆོས has ten meanings, of which this essay treats the first.")
        )


def test_a_quotation_is_linked_to_the_work_that_the_book_names(wired):
    anthology = "ཨ་ཧོ། " + FIRST
    wired.ingest(
        [
            book(),
            literal_book("verses", VERSES, title="གྲུ་པའི་གཏམ་གྱི་ཚིགས་སུ་བཅད་པ།"),
            literal_book("anthology", anthology),
        ]
    )
    [quotation] = wired.layers("treatise", QUOTATIONS)
    named, other = quotation.sources
    assert (named.target.ref, named.named, other.target.work, other.share) == (
        "verses 2:1",
        True,
        "anthology",
        1,
    )
    assert [(it.source.text, it.target.text) for it in named.differences] == [("འགྲམ་དུ", "ངོགས་སུ")]
    assert named.target.text.endswith("ཅི་ཡང་མེད")

    wired.ingest([literal_book("verses", VERSES, access="restricted")])
    [quotation] = wired.seen_with(frozenset({"public"})).layers("treatise", QUOTATIONS)
    assert [it.target.work for it in quotation.sources] == ["anthology"]


def test_another_book_that_only_quotes_the_passage_comes_after_its_source(library):
    library.ingest([book(), book("reprint"), literal_book("verses", VERSES)])
    [quotation] = library.layers("treatise", QUOTATIONS)
    assert [(it.target.work, it.secondhand) for it in quotation.sources] == [
        ("verses", False),
        ("reprint", True),
    ]


def test_a_failed_tagging_loses_neither_the_book_nor_its_parallels(library, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setitem(stages.STAGES, Stage.LAYERS, failing(BadInputError("no model")))
        job, _ = library.ingest([book(), literal_book("verses", VERSES)])
    assert (job.state, job.stage, partners(library, "treatise")) == ("failed", "layers", {"verses"})
    library.finish([library.retry(job.id)])
    assert library.layers("treatise", QUOTATIONS)


def test_waiting_for_a_tagger_holds_up_no_other_job_of_the_book(wired, context, monkeypatch):
    monkeypatch.setitem(stages.STAGES, Stage.LAYERS, failing(UnavailableError("The tagger is down.")))
    waiting = [wired.submit(book()), wired.submit(book("reprint"))]
    while any(worker.run_next(context, queue=queue) for queue in ("tokens", "seeds", "literal", "layers")):
        pass
    later = [
        wired.submit(Book(id="treatise", text=TREATISE, passes=[Pass.VECTORS])),
        *wired.reprocess("literal"),
    ]
    assert {job.state for job in wired.finish(later)} == {"done"}
    assert {(it.state, it.stage, it.error) for it in (wired.job(job.id) for job in waiting)} == {
        ("queued", "layers", "The tagger is down.")
    }


def test_corrections_survive_retagging_and_export_as_training_data(wired):
    wired.ingest([book()])
    wired.correct("treatise", edit("reject", "sabche", HEADING))
    wired.correct("treatise", edit("move", "quotation", FIRST, to=FIRST[:28]))
    added = wired.correct("treatise", edit("add", "yigchung", MORAL))
    expected = [("rejected", HEADING), ("moved", FIRST[:28]), ("added", MORAL)]
    wired.finish(wired.reprocess("layers"))
    assert corrected(wired) == expected
    assert [it.text for it in wired.layers("treatise", QUOTATIONS)] == [FIRST[:28]]
    assert HEADING not in [section.title for section in wired.outline("treatise")]

    gold = wired.training_book("treatise")
    assert gold.layers == {"quotation": [place(FIRST[:28])], "yigchung": [place(MORAL)]}
    assert (gold.rejected, list(gold.unsure)) == ({"sabche": [place(HEADING)]}, ["sabche"])

    wired.undo("treatise", added.id)
    wired.correct("treatise", edit("accept", "sabche", HEADING))
    assert corrected(wired) == [("accepted", HEADING), expected[1]]


def test_corrections_follow_a_replaced_text_or_are_listed(wired):
    wired.ingest([book()])
    wired.correct("treatise", edit("accept", "quotation", FIRST))
    wired.correct("treatise", edit("add", "yigchung", MORAL))
    wired.ingest([book(text="ན་མོ་གུ་རུ།\n" + TREATISE.replace("འགྲམ་དུ", "ངོགས་སུ").replace(MORAL, ""))])
    assert corrected(wired) == [("accepted", FIRST.replace("འགྲམ་དུ", "ངོགས་སུ"))]
    assert [(it.text, it.revision) for it in wired.corrections("treatise", placed=False)] == [(MORAL, 1)]
    with pytest.raises(ConflictError, match="now at 2"):
        wired.correct("treatise", edit("add", "yigchung", HEADING))

    wired.ingest([book(text=f"ན་མོ།\n{TREATISE}")])
    assert corrected(wired) == [("accepted", FIRST), ("added", MORAL)]


def test_an_undo_may_not_make_two_spans_overlap(library):
    library.ingest([book()])
    library.correct("treatise", edit("add", "yigchung", MORAL))
    rejection = library.correct("treatise", edit("reject", "yigchung", MORAL))
    library.correct("treatise", edit("add", "yigchung", MORAL[3:]))
    with pytest.raises(ConflictError, match="would overlap"):
        library.undo("treatise", rejection.id)
    assert len(library.corrections("treatise")) == 3


def test_an_edit_that_fits_no_span_is_refused(library):
    library.ingest([book()])
    library.correct("treatise", edit("accept", "quotation", FIRST))
    for error, wrong in (
        (NotFoundError, edit("accept", "tsawa", MORAL)),
        (ConflictError, edit("add", "quotation", FIRST[:28])),
        (BadInputError, Edit(revision=1, action="add", layer="tsawa", start=0, end=9999)),
    ):
        with pytest.raises(error):
            library.correct("treatise", wrong)
    assert len(library.corrections("treatise")) == 1


def test_a_layer_that_came_with_the_book_takes_the_place_of_the_taggers(library):
    library.ingest([book(layers={"quotation": [place(MORAL)], "segment": [(0, 3)]})])
    origins = {(it.layer, it.origin) for it in library.layers("treatise")}
    assert {("quotation", "imported"), ("segment", "imported"), ("sabche", "predicted")} <= origins
    assert ("quotation", "predicted") not in origins
    least_sure = [it.confidence or 1 for it in library.layers("treatise", LayerFilter(sort="confidence"))]
    assert least_sure == sorted(least_sure)
    with pytest.raises(BadInputError, match="no layer 'quotations'"):
        library.layers("treatise", LayerFilter(layer=["quotations"]))


def test_a_span_that_is_moved_into_its_neighbour_takes_only_what_they_share(wired):
    book = Book(
        id="verses", text=TREATISE, layers={"tsawa": [(0, 20), (20, 24), (30, 60)]}, passes=["literal"]
    )
    wired.ingest([book])

    def standing(**where):
        return [(it.start, it.end, it.origin) for it in wired.layers("verses", LayerFilter(**where))]

    move = Edit(revision=1, action="move", layer="tsawa", start=20, end=24, to_start=20, to_end=34)
    made = wired.correct("verses", move)
    assert standing() == [(0, 20, "imported"), (20, 34, "moved"), (34, 60, "imported")]
    assert standing(start=31, end=33) == [(20, 34, "moved")]
    rejection = wired.correct("verses", Edit(revision=1, action="reject", layer="tsawa", start=34, end=60))
    assert standing() == [(0, 20, "imported"), (20, 34, "moved")]
    for correction in (rejection, made):
        wired.undo("verses", correction.id)
    assert [it[:2] for it in standing()] == [(0, 20), (20, 24), (30, 60)]
