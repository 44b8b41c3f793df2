"""The model file, and safe writes."""
