"""As in Sanskrit."""

from tendrel.lang.sa.romanisation import in_latin, in_script, long_words, query_in_script, term_in_script

__all__ = ["in_latin", "in_script", "long_words", "query_in_script", "term_in_script"]
