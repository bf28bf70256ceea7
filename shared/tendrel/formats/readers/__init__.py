"""One reader for each format. Each turns a `Source` into `Part`s; `formats.books` chooses among them."""
