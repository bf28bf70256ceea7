"""Collations, and the network of works."""

import re
from typing import Annotated, Literal

from pydantic import Field

from tendrel.requests.base import Label

MOST_WITNESSES = 50
PART_OF_WORK = re.compile(r"(.+):([0-9]{1,10})-([0-9]{1,10})")
"""A witness that is a range of a work's code points."""

CollationUnit = Literal["word", "sentence"]
Witnesses = Annotated[
    list[Label],
    Field(
        description=f"From 2 to {MOST_WITNESSES} works, the base text first. `WORK:START-END` is a part.",
        examples=[["T0374", "T0375"]],
    ),
]
CollateBy = Annotated[
    CollationUnit | None,
    Field(description="What the rows are made of. By default words, unless the witnesses are translations."),
]
ShowsSpelling = Annotated[
    bool, Field(description="Whether a word that is only spelt differently counts as another reading.")
]
OnlyDiffering = Annotated[bool, Field(description="Only the rows in which the witnesses differ.")]
