import sys
from types import SimpleNamespace

import pytest

from nltk_memm.progress import progress_bar


@pytest.mark.parametrize(
    ("shell", "is_shown"),
    [(None, False), (SimpleNamespace(), False), (SimpleNamespace(kernel=object()), True)],
    ids=["script", "IPython into a log", "notebook"],
)
def test_a_notebook_sees_progress_and_a_log_does_not(monkeypatch, capsys, shell, is_shown):
    monkeypatch.setitem(sys.modules, "IPython", SimpleNamespace(get_ipython=lambda: shell))
    assert list(progress_bar("ab", "Counting", unit="letters")) == ["a", "b"]
    assert ("Counting" in capsys.readouterr().err) == is_shown
