"""The history of a passage: the works that a book names, and every place where a passage stands."""
