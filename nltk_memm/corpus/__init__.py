"""Annotated text in files."""
