"""Token vectors, their pooling and their training."""
