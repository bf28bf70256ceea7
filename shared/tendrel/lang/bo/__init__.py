"""Tibetan. A token is a syllable."""
