"""Plumbing that knows nothing of books: arrays, kernels, threads, files, logs, metrics and gRPC."""
