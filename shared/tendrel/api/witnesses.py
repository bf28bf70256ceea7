"""The part of `BaseLibrary` that compares whole works."""

# A query's body is its docstring.
# mypy: disable-error-code="empty-body"


class WitnessMethods:
    pass
