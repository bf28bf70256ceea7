"""Taking books in and out of a library."""
