"""As in Sanskrit."""

from tendrel.lang.sa.letters import IF_DECLARED, JOINER, RANGES

__all__ = ["IF_DECLARED", "JOINER", "RANGES"]
