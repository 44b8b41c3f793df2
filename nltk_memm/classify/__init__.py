"""The MaxEnt classifier of feature dicts."""
