"""`Saveable`: files and pickles for every kind of model."""

from typing import Any, ClassVar, Self

from ..kernels import collector_paused
from . import modelfile
from .files import FilePath
from .migrations import State, migrate, migrate_code


class Saveable:
    """A model that can become a *state* of plain values and arrays, and be restored from one.

    A state holds no code. So `load` asks again for any function or encoding of the user's, and a
    pickle holds that beside the state.
    """

    KIND: ClassVar[str]
    _OWN_ATTRIBUTES: ClassVar[set[str]]  # a pickle also keeps any others, which users have added

    def to_state(self) -> State:
        """What a model file holds. Its "kind" is `KIND`."""
        raise NotImplementedError

    def _restore(self, *state_source_and_code: Any, **named_code: Any) -> None:
        """Become the model in a state, which must be validated. Errors name the source."""
        raise NotImplementedError

    def _users_code(self) -> dict[str, Any]:
        """By the keywords of `_restore`."""
        return {}

    def save(self, path: FilePath) -> None:
        """Write a model file. If that fails, an older file at `path` stays whole."""
        modelfile.write(path, self.to_state())

    @classmethod
    def load(cls, path: FilePath, *code: Any, **named_code: Any) -> Self:
        """Read a model file.

        Give again any `encoding`, `feature_detector` or `extra_features` that it was trained with.
        """
        with collector_paused():
            return cls.from_state(modelfile.read(path, cls.KIND), path, *code, **named_code)

    @classmethod
    def from_state(cls, saved: State, source: object, *code: Any, **named_code: Any) -> Self:
        """The inverse of `to_state`. Errors name the `source`."""
        model = cls.__new__(cls)
        model._restore(saved, source, *code, **named_code)
        return model

    def __getstate__(self) -> State:
        added = {name: x for name, x in vars(self).items() if name not in self._OWN_ATTRIBUTES}
        state, code = self.to_state(), self._users_code()
        return {"format": modelfile.FORMAT, "state": state, "code": code, "attributes": added}

    def __setstate__(self, pickled: State) -> None:
        modelfile.check_version(version := pickled["format"], "the pickle")
        vars(self).update(pickled["attributes"])
        code = migrate_code(pickled["code"], self.KIND, version)
        self._restore(migrate(pickled["state"], version), "the pickle", **code)
