"""Errors that a user can act on. Each message gives the value, the cause and the remedy."""


class TendrelError(Exception):
    """The base of every error that is reported as a message, without a traceback."""


class BadInputError(TendrelError):
    """A text, file or argument that cannot be used as it is."""


class TooLargeError(BadInputError):
    """Input past a stated limit."""


class NotFoundError(TendrelError):
    """A work, job or library that does not exist."""


class ConflictError(TendrelError):
    """A request that does not fit the present state of the library."""


class UnauthorisedError(TendrelError):
    """A request without a valid key."""


class ForbiddenError(TendrelError):
    """A request that its key does not allow."""


class TooManyRequestsError(TendrelError):
    """A caller past its rate limit."""


class UnavailableError(TendrelError):
    """A part of the suite that is down. The same request may succeed later."""


class CutOffError(UnavailableError):
    """A service that died or timed out with the request in hand, and so perhaps because of it."""


class IndexBehindError(UnavailableError):
    """An index that lacks a work which it was asked about."""


class DamagedError(UnavailableError):
    """A stored file that is missing, or no longer matches its checksum."""

    def __init__(self, message: str, file: str | None = None) -> None:
        super().__init__(message)
        self.file = file
        """Its path in the library's folder, while the cause has yet to be looked up."""


class IncompleteWarning(UserWarning):
    """An answer that leaves something out. The message says what, and why."""


REFUSALS = (BadInputError, ConflictError, ForbiddenError, NotFoundError)
"""Those that concern one book of many, so that the others can go on."""


def explain(error: Exception) -> str:
    """An error's message, with the faults of a failed validation on one line."""
    from pydantic import ValidationError

    if not isinstance(error, ValidationError):
        return str(error)
    faults = ((".".join(map(str, fault["loc"])), fault["msg"]) for fault in error.errors())
    return "; ".join(f"{field}: {message}" if field else message for field, message in faults).replace(
        "Value error, ", ""
    )
