"""Word-sense features, and experiments on NLTK's corpora."""
