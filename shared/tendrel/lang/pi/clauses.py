"""As in Sanskrit."""

from tendrel.lang.sa.clauses import MARKS, MARKS_SENTENCES, METRES, OPENING, PAUSE, STOPS, close_sentences

__all__ = ["MARKS", "MARKS_SENTENCES", "METRES", "OPENING", "PAUSE", "STOPS", "close_sentences"]
