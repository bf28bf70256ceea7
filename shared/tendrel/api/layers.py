"""The part of `BaseLibrary` that reads and corrects the structure of a book."""

# A query's body is its docstring.
# mypy: disable-error-code="empty-body"
# ruff: noqa: B027

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Annotated

from pydantic import Field

from tendrel.api.declaring import End, Start, change, query
from tendrel.records import (
    Annotation,
    Correction,
    LayerSpan,
    RootTexts,
    Section,
    Span,
    Verse,
)
from tendrel.requests import (
    ALL_LAYERS,
    Annotating,
    Edit,
    Label,
    LayerFilter,
)
from tendrel.text.labelled import LabelledBook

Ref = Annotated[
    Label, Field(min_length=1, examples=["T31n1585_p0007c12"], description="A citation or a range.")
]
CitedWork = Annotated[Label | None, Field(description="Needed only if the work's id is not in the citation.")]
Lines = Annotated[int, Field(ge=1, le=1000, description="At least so many lines, from the cited one on.")]
Placed = Annotated[bool | None, Field(description="False lists those whose passage the present text lacks.")]
Fascicles = Annotated[bool, Field(description="List the fascicles, or bam po, in place of the chapters.")]
OneChapter = Annotated[
    Annotated[int, Field(ge=1)] | None, Field(description="Only the verses of the chapter with this number.")
]
Roots = Annotated[
    Annotated[list[Label], Field(max_length=10)] | None,
    Field(
        description="The ids of the works. An empty list says that there is none, and null asks the evidence."
    ),
]


class LayerMethods(ABC):
    @query("citations", "layers.numbered.look_up", "works")
    def look_up(self, ref: Ref, work: CitedWork = None, *, lines: Lines = 1) -> Span:
        """The line or the verse that a citation names."""

    def annotate(self, asked: Annotating | str) -> list[Annotation]:
        """The layers of a text, which is not stored."""
        return self._annotate(Annotating(text=asked) if isinstance(asked, str) else asked)

    @query("works/{work}/layers", "layers.reading.list_layers", "layers", is_long=True)
    def layers(self, work: str, where: LayerFilter = ALL_LAYERS) -> Sequence[LayerSpan]:
        """A work's spans as people have corrected them, with the sources of its quotations and root text."""

    @query("works/{work}/outline", "layers.outline.read_outline", "layers")
    def outline(self, work: str, *, fascicles: Fascicles = False) -> list[Section]:
        """A work's chapters and sabche, nested. The rows are those of the top level."""

    @query("works/{work}/verses", "layers.numbered.list_verses", "layers", is_long=True)
    def verses(
        self, work: str, start: Start = 0, end: End = None, *, chapter: OneChapter = None
    ) -> Sequence[Verse]:
        """The verses that begin in a range of a work, found by their metre and numbered in each chapter."""

    @query("works/{work}/roots", "layers.naming.read_root_texts", "layers")
    def root_texts(self, work: str) -> RootTexts:
        """The works that a commentary explains, as an editor has named them or as the evidence shows."""

    @change("PUT", "works/{work}/roots", "layers.naming.name_root_texts", "layers")
    def name_root_texts(self, work: str, roots: Roots) -> RootTexts:
        """Say which works a commentary explains. That decides which of its passages are root text."""

    @abstractmethod
    def correct(self, work: str, edit: Edit) -> Correction:
        """Accept, reject, move or add a span."""

    @query("works/{work}/corrections", "layers.review.list_corrections", "layers")
    def corrections(self, work: str, *, placed: Placed = None) -> list[Correction]:
        """People's corrections of a work's layers, the oldest first."""

    @abstractmethod
    def undo(self, work: str, correction: int) -> None:
        """Take back the correction with this id."""

    @query("works/{work}/training", "layers.review.read_training_book", "layers")
    def training_book(self, work: str) -> LabelledBook:
        """The text with what people have marked in it: one line of a file for `tendrel train tagger`."""

    @abstractmethod
    def _annotate(self, asked: Annotating) -> list[Annotation]: ...
