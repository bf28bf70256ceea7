"""From candidates to parallels: their ends, their evidence and their similarity."""
