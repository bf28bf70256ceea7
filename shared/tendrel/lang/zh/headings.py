"""The numbers of Chinese headings are not read, so the headings of a book all stand on one level."""


def numbers(title: str) -> tuple[int | None, int | None]:
    return None, None


def citations(text: str) -> list[tuple[int, str]]:
    return []
