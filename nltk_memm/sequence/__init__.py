"""Scoring and searching a text, on arrays."""
