"""As in Sanskrit."""

from tendrel.lang.sa.folding import REPETITION_MARKS, fold, folded_tokens, normalize, open_senses, respellings

__all__ = ["REPETITION_MARKS", "fold", "folded_tokens", "normalize", "open_senses", "respellings"]
