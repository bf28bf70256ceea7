"""Whole works beside each other: collations, and the network of a library."""
