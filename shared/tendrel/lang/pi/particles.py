"""As in Sanskrit."""

from tendrel.lang.sa.particles import NEVER_END_A_TERM, STOP_WORDS, alternants, inflections, stem

__all__ = ["NEVER_END_A_TERM", "STOP_WORDS", "alternants", "inflections", "stem"]
