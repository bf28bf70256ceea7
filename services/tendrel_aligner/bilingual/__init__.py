"""Aligning a text with its translation, with the bilingual encoder."""
