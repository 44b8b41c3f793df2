"""The models that come with the package. Each is read once, when it is first used."""

from pathlib import Path
from threading import Lock
from typing import Any

from .saveable import Saveable

_FOLDER = Path(__file__).parent.parent / "english"
READY_MADE = {
    "english": _FOLDER / "model.memm",
    "english-entities": _FOLDER / "entities.memm",
    "english-ud": _FOLDER / "ud.memm",
}

_loaded: dict[str, Any] = {}
_LOADING = Lock()


def shared[Model: Saveable](kind: type[Model], name: str) -> Model:
    """The one copy that all threads use, and that nothing may change."""
    if name not in _loaded:
        with _LOADING:
            if name not in _loaded:
                _loaded[name] = kind.load(READY_MADE[name])
    return _loaded[name]
