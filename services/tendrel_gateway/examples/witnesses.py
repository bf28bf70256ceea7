"""Examples of collations and of the network."""
