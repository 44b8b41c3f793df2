import pytest

RUN = "-m", "nltk_memm", "run"
SURROUNDINGS = """
import atexit, pickle, sys, __main__, click, neighbour

class Mine:
    pass

print(sys.argv, sys.path[0], __file__, __name__, __spec__, __package__, __doc__, input())
print(vars(__main__) is globals(), type(__builtins__), click.get_current_context(silent=True))
atexit.register(lambda: print(type(pickle.loads(pickle.dumps(Mine()))), sys.argv))
"""
PROCESSES = """
import multiprocessing
from nltk.classify import MaxentClassifier

def train(label):
    return MaxentClassifier.train([({"a": 1}, label), ({"a": 2}, "other")], "megam")

if __name__ == "__main__":
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        for model in train("here"), pool.apply(train, ["there"]):
            print(type(model).__module__.partition(".")[0], model.classify({"a": 1}))
"""


@pytest.mark.parametrize(
    "ending",
    ["", "sys.exit(3)", "raise ValueError('two\\nlines')", "input()", "def broken(:"],
)
def test_a_script_cannot_tell_it_from_python(python, tmp_path, ending):
    (tmp_path / "folder").mkdir()
    (tmp_path / "folder/neighbour.py").touch()
    (tmp_path / "folder/script.py").write_text(SURROUNDINGS + ending)
    command = "folder/script.py", "--help", "--", "-x", "a b"
    theirs, ours = (python(*prefix, *command, input=b"typed\n") for prefix in ((), RUN))
    assert theirs.stdout or b"SyntaxError" in theirs.stderr
    assert vars(ours) | {"args": None} == vars(theirs) | {"args": None}


def test_nltk_is_patched_in_the_script_and_its_processes(python, tmp_path):
    (tmp_path / "script.py").write_text(PROCESSES)
    result = python(*RUN, "script.py", text=True)
    assert result.stdout == "nltk_memm here\nnltk_memm there\n", result.stderr


def test_a_missing_script(cli):
    assert "none.py: No such file" in cli("run none.py", fails=True)
