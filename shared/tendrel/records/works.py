"""Works, the jobs that take them in, and the changes that they go through."""

from datetime import datetime

from pydantic import Field, JsonValue

from tendrel.language import Language
from tendrel.options import (
    ChangeKind,
    JobState,
    Outcome,
    Pass,
    Stage,
)
from tendrel.records.base import Open, Record


class Work(Record):
    """A book in the library."""

    id: str
    """The id under which it was first submitted."""
    revision: int
    """The number of its text. It counts from 1, grows with each new text, and is never used twice."""
    language: Open[Language]
    """The language of most of its tokens."""
    characters: int
    """The length of its text, in code points."""
    tokens: int
    """How many Chinese characters and Tibetan syllables it has."""
    passes: list[Open[Pass]]
    """The passes that are complete."""
    title: str | None
    """The work's title."""
    category: str | None
    """The work's category, such as a division of a canon."""
    author: str | None
    """The work's author or translator."""
    date: str | None
    """The work's date as the catalogue gives it, such as `659` or `7th century`."""
    metadata: dict[str, JsonValue]
    """Any further details, as JSON."""
    access: str
    """`public`, or the label that a key needs in order to see it."""
    external_id: str | None = None
    """The IRI by which another system knows the work."""
    pending: bool = False
    """True while none of its passes has ended. Its text cannot be read yet, and `tokens` may still be 0."""
    previous_revision: int | None = None
    """The revision whose text a revert would bring back."""


class Effect(Record):
    """What submitting a book has done, or in a dry run what it would do."""

    work: str
    """The work's id."""
    outcome: Open[Outcome]
    """Whether the work is new, gets another text, or has this text already."""
    characters: int
    """The length of the book's text, in code points."""
    previous_characters: int | None
    """The length of the text that the work had before. Null for a new work."""
    kept_details: list[str] = []
    """The details that have been corrected in the library, and were not set back to what the file says."""
    repaired: bool = False
    """Whether the book takes the place of a damaged copy of the same text."""


class Job(Record):
    """The work of taking one book through its passes, or of aligning two works."""

    id: str
    """The id by which it can be followed, cancelled and retried."""
    work: str
    """The work's id."""
    revision: int
    """The number of the text that it works on."""
    partner: str | None = None
    """For an alignment, the id of the second work."""
    state: Open[JobState]
    """A `failed` job keeps its text, and can be retried."""
    stage: Open[Stage] | None
    """The stage that is waiting or running, or that failed. Null when the job is done."""
    progress: float
    """From 0 to 1, with each stage as an equal share."""
    seconds_left: int | None = None
    """An estimate of the time until its present stage ends, with any wait for other jobs. Null when the job
    has ended or is held up, and in the answer to a change."""
    passes: list[Open[Pass]]
    """The passes that it was asked to run."""
    passes_done: list[Open[Pass]]
    """The passes whose results can be read already."""
    reprocess: bool
    """Whether it reruns a pass, at low priority."""
    attempts: int
    """The largest number of tries that any of its tasks has needed."""
    error: str | None
    """Why it failed or was cancelled, or while it is open what is holding it up."""
    created_at: datetime
    """When it was made."""
    effect: Effect | None = Field(None, exclude_if=lambda value: value is None)
    """Only in the answer to a submission: whether the work is new, replaced or unchanged."""

    def __eq__(self, other: object) -> bool:
        """Two submissions of one text get the same job, though their effects and estimates differ."""
        ignored = {"effect": None, "seconds_left": None}
        return isinstance(other, Job) and vars(self) | ignored == vars(other) | ignored


class PassedOver(Record):
    """A file, a folder or a sheet from which nothing was taken."""

    file: str
    """Its name, as it was sent."""
    reason: str
    """Why nothing was taken from it."""


class Change(Record):
    """One entry of the change feed."""

    work: str
    """The work's id."""
    kind: Open[ChangeKind]
    """What has changed."""
    at: datetime
    """When it last changed in this way."""


class Feed(Record):
    """A page of the change feed."""

    items: list[Change]
    """The changes, the oldest first."""
    next_cursor: str
    """Keep it, and send it as `cursor` to get what has changed since."""
    more: bool
    """Whether further changes are waiting now."""
