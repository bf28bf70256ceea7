"""Examples of traces and cited works."""

from tendrel.records import Attestation, Candidate, CitedWork, QuotedPassage
from tendrel_gateway.examples.works import BOOK, QUOTED, SPAN

ATTESTATION = Attestation(
    target=SPAN,
    date="650-659",
    title=BOOK["title"],
    score=1,
    year=654,
    author=None,
    language="zh",
    kind="exact",
    wording=1,
    quoted=False,
    differences=[],
)
CITED_WORK = CitedWork(
    name="燈喻經",
    work=SPAN.work,
    count=1,
    title=BOOK["title"],
    status="found",
    candidates=[Candidate(work=SPAN.work, title=BOOK["title"], quotations=1)],
    places=[QUOTED.model_copy(update={"start": 0, "end": 3, "text": "燈喻經", "ref": "lamp-commentary 1:1"})],
)
QUOTED_PASSAGE = QuotedPassage(
    source=SPAN, title=BOOK["title"], date="650-659", secondhand=False, count=1, works=[QUOTED.work]
)
