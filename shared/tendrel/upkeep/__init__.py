"""Keeping a library whole: checking and repairing its files and indexes, clearing up, and backups."""
