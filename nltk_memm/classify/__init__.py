"""The MaxEnt classifiers of feature dicts and of texts."""
