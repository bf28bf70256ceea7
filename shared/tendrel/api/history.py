"""The part of `BaseLibrary` that tells the history of a passage."""

# A query's body is its docstring.
# mypy: disable-error-code="empty-body"


class HistoryMethods:
    pass
