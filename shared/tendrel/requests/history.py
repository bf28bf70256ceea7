"""Questions about the history of a passage."""
