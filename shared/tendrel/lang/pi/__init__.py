"""Pāli. It has the rules of Sanskrit, whose token ids it shares, so that each finds the other."""
