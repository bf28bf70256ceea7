"""Readers of the files that users hold."""
