"""A token is a syllable and no word, so none is a stop word. A stem is found inside its inflected forms."""

STOP_WORDS: list[str] = []
NEVER_END_A_TERM: list[str] = []


def inflections(form: str) -> list[str]:
    return []


def alternants(form: str) -> list[str]:
    return []


def stem(form: str) -> str:
    return form
