"""Log-linear models on arrays. Nothing here knows of NLTK, strings or files."""
