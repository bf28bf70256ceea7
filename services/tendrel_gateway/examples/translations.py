"""Examples of counterparts and alignments."""

from tendrel.language import FIRST_PAIR
from tendrel.options import Stage
from tendrel.records import (
    Alignment,
    Counterpart,
    FixedPair,
    GlossaryEntry,
    Rendered,
    SentencePair,
)
from tendrel_gateway.examples.works import JOB, SPAN, TIBETAN

SENTENCE_PAIR = SentencePair(chinese=SPAN, tibetan=TIBETAN, score=0.82, section=1, row=0)
COUNTERPART = Counterpart(
    work=TIBETAN.work, title=None, category=None, score=0.41, share=0.9, start=0, end=980, ref=TIBETAN.ref
)
ALIGNMENT = Alignment(
    chinese=SPAN.work,
    tibetan=TIBETAN.work,
    model="encoder-5f0c3a52",
    pairs=14,
    omissions=1,
    sections=1,
    chinese_share=0.97,
    tibetan_share=0.93,
    score=0.58,
)
FIXED_PAIR = FixedPair(id=1, texts=(SPAN.text, TIBETAN.text), starts=(SPAN.start, TIBETAN.start))
GLOSSARY_ENTRY = GlossaryEntry(
    term=TIBETAN.text,
    name=SPAN.work,
    language=FIRST_PAIR.first,
    rendering=SPAN.text,
    count=12,
    share=0.8,
    works=[SPAN.work],
    title=None,
    author=None,
    places=[Rendered(source=TIBETAN, target=SPAN, source_sentence=TIBETAN, target_sentence=SPAN)],
)
ALIGNING = JOB.model_copy(
    update={"partner": TIBETAN.work, "stage": Stage.ALIGNMENT, "progress": 0, "passes": [], "passes_done": []}
)
