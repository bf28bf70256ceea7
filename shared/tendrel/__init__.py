"""Tendrel's domain types, service contracts, store and use cases."""
