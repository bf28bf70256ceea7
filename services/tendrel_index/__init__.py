"""The seed index and the Qdrant collections, from which candidates come."""
