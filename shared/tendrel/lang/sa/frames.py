"""The frames of quotations are not read, so a source is never ranked by its name."""


def naming_tokens(before: str) -> frozenset[str]:
    return frozenset()
