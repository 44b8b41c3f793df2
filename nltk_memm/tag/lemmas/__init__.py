"""Lemmas, predicted as edits of their words."""

from .lemmatizer import Lemmatizer

__all__ = ["Lemmatizer"]
