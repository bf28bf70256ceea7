"""Aligning Chinese with Tibetan, by the bilingual encoder."""
