"""Pinyin is not read, since each syllable stands for many characters."""


def query_in_script(text: str) -> str | None:
    return None


def term_in_script(term: str, least: float) -> str | None:
    return None


def in_latin(text: str) -> str:
    return text


def in_script(text: str) -> str:
    return text


def long_words(text: str) -> int | None:
    return None
