"""The MEMM tagger and chunker, with their features, lemmas, tokenisers and scores."""
