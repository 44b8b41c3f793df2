import os
from concurrent.futures import ThreadPoolExecutor
from itertools import count

from nltk_memm import MaxentClassifier, pos_tag

RUN = "-m", "nltk_memm", "run"
SURROUNDINGS = """
import atexit, pickle, sys, __main__, click, neighbour

class Mine:
    pass

print(sys.argv, sys.path[0], __file__, __name__, __spec__, __package__, __doc__, input())
print(sorted(globals()))
print(vars(__main__) is globals(), type(__builtins__), click.get_current_context(silent=True))
atexit.register(lambda: print(type(pickle.loads(pickle.dumps(Mine()))), sys.argv))
"""
PROCESSES = """
import multiprocessing, subprocess, sys, joblib
from nltk import pos_tag
from nltk.classify import MaxentClassifier

AT_IMPORT = MaxentClassifier.__module__, pos_tag.__module__

def at_import():
    return AT_IMPORT

def in_a_worker():
    import nltk
    return nltk.MaxentClassifier.__module__, nltk.pos_tag.__module__

if __name__ == "__main__":
    code = "import nltk_memm, nltk as n; print(n.MaxentClassifier.__module__, n.pos_tag.__module__)"
    child = subprocess.Popen([sys.executable, "-c", code], stdout=subprocess.PIPE, text=True)
    methods = {"spawn", "forkserver"} & set(multiprocessing.get_all_start_methods())
    pools = [multiprocessing.get_context(method).Pool(1) for method in methods]
    print(*AT_IMPORT)
    print(*joblib.Parallel(2)([joblib.delayed(in_a_worker)()])[0])
    for pool in pools:
        with pool:
            print(*pool.apply(at_import))
    print(child.communicate()[0], end="")
"""
BYSTANDER = """
import subprocess, sys
child = "import sys, sitecustomize as s; print(s.WHOSE, sys.path, 'nltk' in sys.modules)"
subprocess.run([sys.executable, "-c", child])
"""


def test_a_script_cannot_tell_it_from_python(python, tmp_path):
    (tmp_path / "folder").mkdir()
    (tmp_path / "folder/neighbour.py").touch()

    def compare(number, ending):
        (tmp_path / f"folder/script{number}.py").write_text(SURROUNDINGS + ending)
        command = f"folder/script{number}.py", "--help", "--", "-x", "a b"
        theirs, ours = (python(*prefix, *command, input=b"typed\n") for prefix in ((), RUN))
        assert theirs.stdout or b"SyntaxError" in theirs.stderr, ending
        assert vars(ours) | {"args": None} == vars(theirs) | {"args": None}, ending

    endings = ["", "sys.exit(3)", "raise ValueError('two\\nlines')", "input()", "def broken(:"]
    with ThreadPoolExecutor() as pool:
        list(pool.map(compare, count(), endings))


def test_nltk_is_patched_in_the_script_and_its_processes(python, tmp_path):
    (tmp_path / "script.py").write_text(PROCESSES)
    result = python(*RUN, "script.py", text=True)
    modules = result.stdout.splitlines()
    assert len(modules) >= 4, result.stderr
    assert set(modules) == {f"{MaxentClassifier.__module__} nltk.tag"}


def test_a_child_that_does_not_use_nltk_is_left_alone(python, tmp_path, monkeypatch):
    (tmp_path / "script.py").write_text(BYSTANDER)
    (tmp_path / "sitecustomize.py").write_text("WHOSE = 'theirs'")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path), prepend=os.pathsep)
    theirs, ours = (python(*prefix, "script.py", text=True).stdout for prefix in ((), RUN))
    assert ours == theirs
    assert ours.startswith("theirs")


def test_wildcards_reach_the_script_on_windows(python, tmp_path):
    (tmp_path / "script.py").write_text("import sys; print(sys.argv[1:])")
    as_on_windows = (
        "import os, types, click.core; from nltk_memm.cli import main;"
        "click.core.os = types.SimpleNamespace(**vars(os) | {'name': 'nt'}); main()"
    )
    result = python("-c", as_on_windows, "run", "script.py", "*.py", "~", text=True)
    assert result.stdout == "['*.py', '~']\n", result.stderr


def test_a_missing_script(cli):
    assert "none.py: No such file" in cli("run none.py", fails=True)


def test_pos_tag_is_replaced_on_request_in_children_too(python, tmp_path):
    (tmp_path / "script.py").write_text(
        "import nltk, subprocess, sys; print(nltk.pos_tag.__module__, flush=True)\n"
        "if not sys.argv[1:]: subprocess.run([sys.executable, __file__, 'child'])"
    )
    modules = python(*RUN, "--pos-tag", "script.py", text=True).stdout.split()
    assert modules == [pos_tag.__module__] * 2
