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
