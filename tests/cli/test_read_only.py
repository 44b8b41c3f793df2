import os
import shutil

import nltk_memm
from nltk_memm import MEMMTagger


def test_an_install_with_nowhere_to_cache_kernels(python, tmp_path, tagged_sents):
    """Permissions do not stop root, so a file stands where each cache folder would be made."""
    package = tmp_path / "nltk_memm"
    shutil.copytree(nltk_memm.__path__[0], package, ignore=shutil.ignore_patterns("__pycache__"))
    for folder in {path.parent for path in package.rglob("*.py")}:
        (folder / "__pycache__").touch()
    blocked = str(package / "__pycache__" / "home")
    env = os.environ | dict.fromkeys(["HOME", "XDG_CACHE_HOME", "NUMBA_CACHE_DIR"], blocked)
    MEMMTagger.train(tagged_sents).save(tmp_path / "m")
    result = python("-m", "nltk_memm", "tag", "m", input="A dog barks.", text=True, env=env)
    assert (result.stdout, result.stderr) == ("A/DT dog/NN barks/VBZ ./.\n", "")
    assert not list(tmp_path.rglob("*.nbi"))
