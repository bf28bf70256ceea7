"""Errors as they cross HTTP, for the gateway and for its client."""

from http import HTTPStatus

from tendrel import errors
from tendrel.records import Hit, Job, Page, Record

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
    title: str
    status: int
    detail: str
    """The cause, and the remedy."""
    request_id: str | None = None
    """Under which every service has logged the request."""

    @classmethod
    def of(cls, status: int, detail: str, request_id: str | None = None) -> "Problem":
        title = HTTPStatus(status).phrase
        return cls.model_construct(title=title, status=int(status), detail=detail, request_id=request_id)

    def error(self) -> errors.TendrelError:
        kinds = (kind for kind, status in _STATUSES.items() if status == self.status)
        return next(kinds, errors.TendrelError)(self.detail)


class Submission(Record):
    """What became of one book of many: it has a job or a problem, or neither if a catalogue described it."""

    work: str
    job: Job | None = None
    problem: Problem | None = None


class Answer(Record):
    """What one query of several found: the first page of its hits, or else a problem."""

    hits: Page[Hit] | None = None
    problem: Problem | None = None


def status_of(error: errors.TendrelError) -> int:
    return next((status for kind, status in _STATUSES.items() if isinstance(error, kind)), 500)
