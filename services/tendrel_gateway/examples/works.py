"""Examples of works, jobs, parallels, searches and management."""

from datetime import UTC, datetime

from tendrel.api.problems import Answer, Submission
from tendrel.options import ChangeKind, EventKind, JobState, KeyScope, Kind, Pass, Stage
from tendrel.records import (
    Change,
    Count,
    Counts,
    Coverage,
    Distinctive,
    DistinctiveWording,
    Excerpt,
    Fault,
    Feed,
    Formula,
    GroupCount,
    Hit,
    Job,
    Key,
    Links,
    NewKey,
    NewWebhook,
    Page,
    Parallel,
    Relative,
    Share,
    Span,
    Webhook,
    Work,
    WorkCount,
    WorkSet,
)
from tendrel.requests import Mark

LINE = "譬如有人，夜持明燈，入於空谷，燈不念暗，而暗自除。"
BOOK = {"id": "lamp-sutra", "title": "空谷燈喻經", "category": "sūtra", "text": LINE}
DETAILS = {"date": "650-659", "metadata": {"shelf": "B12"}}
TERM = {"text": "夜持明燈", "exact": True}
PATTERN = {"text": "持.{0,2}燈", "pattern": True}
CONTRAST = {"works": {"include": ["lamp-sutra"]}, "min_length": 3}
PASSAGE = {"text": "有人夜持燈入空谷，燈不念闇而闇自除", "limit": 5}
TRANSLATION = {"text": "夜持明燈，入於空谷", "to": "bo", "top": 5}

SPAN = Span(work="lamp-sutra", revision=1, start=0, end=24, text=LINE[:24], ref="lamp-sutra 1:1")
QUOTED = Span(work="lamp-commentary", revision=1, start=3, end=27, text=LINE[:24], ref="lamp-commentary 1:4")
PARALLEL = Parallel(
    source=SPAN, target=QUOTED, similarity=1, length=20, cooccurrences=0, kind=Kind.LITERAL, model=None
)
HIT = Hit(
    query=0,
    rank=1,
    score=1,
    kind="exact",
    source=Excerpt(start=0, end=4, text=LINE[5:9]),
    target=SPAN.model_copy(update={"start": 5, "end": 9, "text": LINE[5:9], "ref": "lamp-sutra 1:6"}),
    before=LINE[:5],
    after=LINE[9:24],
)
COUNT = Count(count=1, exact=1, near=0, tokens=20, rate=500, works=1, works_with_hits=1)
COUNTS = Counts(
    total=COUNT,
    by_work=[
        WorkCount(
            **vars(COUNT), work=SPAN.work, title=None, category="sūtra", author=None, date="659", century=7
        )
    ],
    by_category=[GroupCount(**vars(COUNT), name="sūtra")],
    by_author=[GroupCount(**vars(COUNT), name=None)],
    by_century=[GroupCount(**vars(COUNT), name=7)],
)
WORDING = DistinctiveWording(
    text=HIT.target.text,
    length=4,
    keyness=4.39,
    count=2,
    works=1,
    rate=50,
    shared_count=None,
    shared_works=None,
    against_count=0,
    against_rate=0,
    first=HIT.target,
)
DISTINCTIVE = Distinctive(
    items=[WORDING],
    total=1,
    works=WorkSet(works=1, tokens=400),
    shared_with=None,
    against=WorkSet(works=2, tokens=800),
)
FORMULA = Formula(source=SPAN, length=20, count=31)
RELATIVE = Relative(
    work=QUOTED.work, title=None, category=None, parallels=1, shared_characters=24, share=0.96
)
SHARE = Share(
    name=QUOTED.work,
    period="later",
    title=None,
    date="680",
    works=1,
    parallels=1,
    shared_characters=24,
    share=0.96,
)
COVERAGE = Coverage(revision=1, start=0, end=25, parallels=2, depths=[2, 1.25], shares=[1, 0.92])
LINKS = Links(total=1, rows=[(SPAN.start, SPAN.end, QUOTED.start, QUOTED.end)])
FAULT = Fault(
    work=SPAN.work,
    file="revisions/1/text.arrow",
    problem="has been cut short or changed",
    remedy="Send the book again to repair it.",
    repaired=False,
)
MARK = Mark(offset=0, ref="T31n1585_p0001a07")
WORK = Work(
    id=SPAN.work,
    revision=1,
    language="zh",
    characters=25,
    tokens=20,
    passes=[Pass.LITERAL, Pass.VECTORS, Pass.SEMANTIC],
    title=BOOK["title"],
    category=BOOK["category"],
    author=None,
    date=None,
    metadata={},
    access="public",
)
JOB = Job(
    id="5f0c3a52c1e94b7f8d1a6e2b9c4d7a10",
    work=SPAN.work,
    revision=1,
    state=JobState.RUNNING,
    stage=Stage.VECTORS,
    progress=0.6,
    seconds_left=40,
    passes=WORK.passes,
    passes_done=[Pass.LITERAL],
    reprocess=False,
    attempts=1,
    error=None,
    created_at=datetime(2026, 1, 1, tzinfo=UTC),
)
ANSWER = Answer(hits=Page[Hit](items=[HIT], total=1, next_cursor=None))
VERSE = "མཚན་མོ་མར་མེ་ཐོགས་ཏེ་ལུང་སྟོང་དུ་ཞུགས།"
TIBETAN = Span(work="lamp-tibetan", revision=1, start=0, end=len(VERSE), text=VERSE, ref="lamp-tibetan 1:1")
SUBMISSION = Submission(work=JOB.work, job=JOB)
FEED = Feed(
    items=[Change(work=QUOTED.work, kind=ChangeKind.PARALLELS, at=JOB.created_at)],
    next_cursor="WzcsMF0",
    more=False,
)
KEY_REQUEST = {"name": "reading room", "scope": "read", "labels": ["restricted"]}
KEY = Key(
    id="3a52c1e94b7f",
    name="reading room",
    scope=KeyScope.READ,
    labels=["restricted"],
    created_at=JOB.created_at,
    revoked_at=None,
)
NEW_KEY = NewKey(**vars(KEY), secret=f"tendrel_{KEY.id}_…")
WEBHOOK = Webhook(
    id="7c1f0a9e52b3",
    url="https://library.example/tendrel-events",
    events=list(EventKind),
    labels=[],
    created_at=JOB.created_at,
    failures=0,
    error=None,
)
NEW_WEBHOOK = NewWebhook(**vars(WEBHOOK), secret="whsec_…")
