"""Errors as they cross HTTP, and the answers that can hold one for each item of a batch."""

from http import HTTPStatus

from pydantic import Field

from tendrel import errors
from tendrel.records import Effect, Hit, Job, Page, PassedOver, Record

MEDIA_TYPE = "application/problem+json"
_STATUSES = {
    errors.UnauthorisedError: 401,
    errors.ForbiddenError: 403,
    errors.NotFoundError: 404,
    errors.ConflictError: 409,
    errors.TooLargeError: 413,
    errors.BadInputError: 422,
    errors.TooManyRequestsError: 429,
    errors.UnavailableError: 503,
}


class Problem(Record):
    """An error, as RFC 9457 describes it."""

    title: str
    """The name of the HTTP status."""
    status: int
    """The HTTP status."""
    detail: str
    """The cause, and the remedy."""
    request_id: str | None = None
    """The id under which every service has logged the request."""
    faults: list[dict[str, str | None]] | None = None
    """For a request that is not valid, each fault's `detail`, and its `field` unless it concerns several."""

    @classmethod
    def of(cls, status: int, detail: str, request_id: str | None = None) -> "Problem":
        title = HTTPStatus(status).phrase
        return cls.model_construct(title=title, status=int(status), detail=detail, request_id=request_id)

    def error(self) -> errors.TendrelError:
        kinds = (kind for kind, status in _STATUSES.items() if status == self.status)
        return next(kinds, errors.TendrelError)(self.detail)


class Submission(Record):
    """What became of one book of many: it has a job or a problem, or neither if a catalogue described it.

    In a dry run no book has a job.
    """

    work: str
    """The work's id."""
    job: Job | None = None
    """The book's job."""
    problem: Problem | None = None
    """Why the book was refused."""
    effect: Effect | None = None
    """Whether the book is new, replaces a text or changes nothing, with both sizes."""
    access: str | None = None
    """The access label that came with the book or in its row of a catalogue, if one did."""
    opening: str | None = None
    """In a dry run, the beginning of the book's first line as it was read, which shows a wrong encoding."""


class UnmatchedRow(Record):
    """A catalogue's row whose work is neither in the library nor among the files. It is not kept."""

    work: str
    """The id that the row gives."""
    file: str
    """The catalogue's name."""
    line: int
    """The row's number in the catalogue, from 1."""
    access: str | None
    """The access label that the row would have given."""


class UploadReport(Page[Submission], frozen=True):
    """What became of each book, and everything in the files that was not used."""

    passed_over: list[PassedOver] = Field([], description="Every file from which nothing was taken.")
    unmatched_rows: list[UnmatchedRow] = Field([], description="Rows that restrict come first.")
    notes: list[str] = Field([], description="What else the sender should know.")


class Answer(Record):
    """What one query of several found: the first page of its hits, or else a problem."""

    hits: Page[Hit] | None = None
    """The first page of hits."""
    problem: Problem | None = None
    """Why the query was refused."""


def status_of(error: errors.TendrelError) -> int:
    return next((status for kind, status in _STATUSES.items() if isinstance(error, kind)), 500)
