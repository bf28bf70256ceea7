"""The aligner turns the index's candidates into parallels, with their ends, evidence and similarity."""
