"""The MaxEnt classifier: NLTK's feature dicts, encodings and arguments, over the engine."""
