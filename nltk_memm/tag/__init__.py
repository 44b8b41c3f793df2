"""The MEMM tagger and chunker, their features, and tagged text in files."""
