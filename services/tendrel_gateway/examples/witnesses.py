"""Examples of collations and of the network."""

from tendrel.records import (
    CollatedWitness,
    Collation,
    CollationRow,
    Network,
    NetworkLink,
    NetworkWork,
    Overlap,
    Place,
    Span,
)

COLLATION_ROW = CollationRow(
    number=4085,
    kind="variant",
    readings={
        "T0374": Span(work="T0374", revision=1, start=912, end=914, text="虛空", ref="T0374 48:3"),
        "T0375": Span(work="T0375", revision=1, start=930, end=932, text="空虛", ref="T0375 49:7"),
    },
    groups=[["T0374"], ["T0375"]],
    moved={},
)
COLLATION = Collation(
    by="word",
    witnesses=[
        CollatedWitness(
            name=work,
            work=work,
            revision=1,
            title="大般涅槃經",
            date=date,
            language="zh",
            start=0,
            end=1200,
            tokens=1000,
            agreement={other: 0.98},
        )
        for work, date, other in (("T0374", "416-423", "T0375"), ("T0375", "420-479", "T0374"))
    ],
    rows=31,
    kinds={"agreement": 19, "variant": 8, "omission": 4},
)
OVERLAP = Overlap(
    book="volume-12",
    relation="contains",
    work="T0251",
    title="般若波羅蜜多心經",
    date="649",
    share=0.02,
    other_share=0.97,
    similarity=0.98,
    is_scattered=False,
    places=[
        Place(
            start=4100,
            end=4420,
            citation="volume-12 205:1-221:4",
            other_start=20,
            other_end=340,
            other_citation="T0251 2:1-18:4",
        )
    ],
)
NETWORK = Network(
    works=[
        NetworkWork(
            work=work,
            title=title,
            category=None,
            date=str(year),
            year=year,
            language="zh",
            tokens=tokens,
            edition_of=work,
        )
        for work, title, year, tokens in (
            ("T1585", "成唯識論", 659, 9000),
            ("T1830", "成唯識論述記", 680, 60_000),
        )
    ],
    links=[
        NetworkLink(
            source="T1830",
            target="T1585",
            reason="date",
            relation=None,
            parallels=310,
            shared_characters=4200,
            share=0.06,
            target_share=0.4,
        )
    ],
    weaker_links=0,
    uncounted=0,
)
