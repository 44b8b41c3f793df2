"""Find noun, verb and prepositional phrases in plain words: a tagger, then a chunker.

Needs: python -m nltk.downloader conll2000
"""

from nltk.corpus import conll2000

from nltk_memm import MEMMChunker, MEMMTagger

# A quarter of the training text keeps this quick; all of it gives a better chunker.
trees = list(conll2000.chunked_sents("train.txt")[:2200])

chunker = MEMMChunker.train(trees)
score = chunker.accuracy(conll2000.chunked_sents("test.txt"))
print(f"Precision {score.precision():.3f}, recall {score.recall():.3f}, F {score.f_measure():.3f}")

# A chunker reads (word, POS) pairs, which are the leaves of its trees.
tagger = MEMMTagger.train(tree.leaves() for tree in trees)
tree = chunker.parse(tagger.tag(["The", "new", "line", "has", "sold", "well", "in", "Japan", "."]))
print(tree)
