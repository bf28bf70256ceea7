"""Texts as data: tokens, spans, differences, word lists and ids. Nothing here reads a library."""
