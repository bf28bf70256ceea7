"""For each topic, what its declared queries are asked in a library of the examples, and what they need."""
