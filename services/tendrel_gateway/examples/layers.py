"""Examples of layers, outlines and corrections."""

from tendrel.options import Layer, Origin
from tendrel.records import (
    Annotation,
    Correction,
    LayerSpan,
    RootText,
    RootTexts,
    Section,
    Source,
    Verse,
)
from tendrel.text.labelled import LabelledBook
from tendrel_gateway.examples.works import JOB, TIBETAN, VERSE

ANNOTATION = Annotation(
    layer=Layer.QUOTATION, start=0, end=len(VERSE), text=VERSE, confidence=0.97, model="compact-5f0c3a52"
)
LAYER_SPAN = LayerSpan(
    **vars(TIBETAN) | vars(ANNOTATION) | {"work": "lamp-notes", "ref": "lamp-notes 1:1"},
    origin=Origin.PREDICTED,
    correction=None,
    sources=[Source(target=TIBETAN, title=None, share=1, named=False, secondhand=False, differences=[])],
)
SECTION = Section(title="དང་པོ་དཔེ་ནི།", layer=Layer.SABCHE, start=0, end=980, ref=TIBETAN.ref, sections=[])
NUMBERED_VERSE = Verse(**vars(TIBETAN), number="1.2", lines=4)
ROOT_TEXTS = RootTexts(named=False, roots=[RootText(work=TIBETAN.work, title=None, passages=12, share=0.9)])
EDIT = {"revision": 1, "action": "accept", "layer": "quotation", "start": 0, "end": len(VERSE)}
CORRECTION = Correction(
    **EDIT,
    id=1,
    work=LAYER_SPAN.work,
    to_start=None,
    to_end=None,
    text=VERSE,
    placed=True,
    by=None,
    created_at=JOB.created_at,
)
LABELLED = LabelledBook(id=LAYER_SPAN.work, text=VERSE, layers={Layer.QUOTATION: [(0, len(VERSE))]})
