"""The numeric engine. It takes arrays, and knows nothing of NLTK, strings or files."""
