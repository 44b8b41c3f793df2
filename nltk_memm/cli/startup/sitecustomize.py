"""Patches NLTK in each Python process that descends from `nltk-memm run`.

`run` puts this folder on PYTHONPATH, so Python runs this file as it starts. The patch waits until
the process imports NLTK, so one that never does pays nothing. It may be an older Python,
so this file keeps to old syntax.
"""

import os
import sys
from importlib import import_module
from importlib.util import find_spec


class _PatchAfterImport:
    """An import hook. It waits for nltk_memm too, which cannot patch while half imported."""

    def find_spec(self, name: str, *where: object) -> object:
        if name not in ("nltk", "nltk_memm"):
            return None
        specs = (finder.find_spec(name, None) for finder in sys.meta_path if finder is not self)
        spec = next(filter(None, specs), None)
        if spec and spec.loader:
            execute = spec.loader.exec_module

            def execute_and_patch(module: object) -> None:
                sys.meta_path.remove(self)
                del spec.loader.exec_module
                execute(module)
                if find_spec("nltk_memm"):  # another environment's Python may lack it
                    patches = os.environ.get("NLTK_MEMM_PATCHES", "").split()
                    import_module("nltk_memm").patch_nltk(**dict.fromkeys(patches, True))

            spec.loader.exec_module = execute_and_patch
        return spec


sys.meta_path.insert(0, _PatchAfterImport())

# Step aside for the sitecustomize that this one hides, if there is one.
sys.path.remove(os.path.dirname(__file__))
_this = sys.modules.pop(__name__)
if find_spec(__name__):
    import_module(__name__)
else:
    sys.modules[__name__] = _this
