"""The service contracts over gRPC."""
