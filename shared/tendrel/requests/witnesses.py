"""Collations, and the network of works."""
