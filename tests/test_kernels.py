import gc
import os
import shutil
import subprocess
import sys
from contextlib import suppress

import numba
import pytest

import nltk_memm
from nltk_memm import kernels

CALLEE = """
from ..kernels import inline

@inline
def step():
    return {}
"""
CALLER = """
from ..kernels import kernel
from ..lower.callee import step

@kernel
def add(x):
    return x + step()
"""
CALL = "from toy.upper.caller import add; print(add(1), sum(add.stats.cache_hits.values()))"


def python(code, folder, **environment):
    command, env = [sys.executable, "-B", "-c", code], os.environ | environment
    env.pop("NUMBA_CACHE_DIR", None)
    result = subprocess.run(command, cwd=folder, env=env, capture_output=True, text=True)
    assert (result.returncode, result.stderr) == (0, "")
    return result.stdout.split()


@pytest.fixture
def toy(tmp_path):
    """A package with our decorators, and a kernel that calls into another folder."""
    package = tmp_path / "toy"
    for name, source in {"lower/callee.py": CALLEE.format(1), "upper/caller.py": CALLER}.items():
        (package / name).parent.mkdir(parents=True)
        (package / name).write_text(source)
    for name in ("kernels.py", "progress.py"):
        shutil.copy(os.path.join(nltk_memm.__path__[0], name), package)
    return package


def test_a_changed_callee_in_any_folder_is_compiled_again(toy):
    assert python(CALL, toy.parent) == ["2", "0"]
    (toy / "lower/callee.py").write_text(CALLEE.format(5))
    assert python(CALL, toy.parent) == ["6", "0"]


@pytest.mark.parametrize("pattern", ["*.nbi", "*.nbc"])
def test_a_damaged_cache_is_mended(toy, pattern):
    python(CALL, toy.parent)
    (path,) = toy.rglob(pattern)
    path.write_bytes(b"")
    assert python(CALL, toy.parent) == ["2", "0"]
    assert python(CALL, toy.parent) == ["2", "1"]


def test_a_cache_that_cannot_be_written_is_no_error(toy):
    pytest.importorskip("resource")
    limit = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (4096, 4096)); "
    assert python(limit + CALL, toy.parent) == ["2", "0"]
    assert not list(toy.rglob("*.nbc"))


def test_a_cached_kernel_runs_without_the_imports_of_the_compiler(toy):
    code = CALL + "; import sys; print('numba.np.linalg' in sys.modules)"
    assert python(code, toy.parent) == ["2", "0", "True"]
    assert python(code, toy.parent) == ["2", "1", str(not kernels._TAKES_SHORT_CUTS)]


def test_a_later_numba_compiles_and_loads_in_its_own_way(toy):
    later = "import numba; numba.version_info = numba.version_info._replace(short=(9, 0)); "
    code = later + CALL + "; import sys; print('numba.np.linalg' in sys.modules)"
    assert python(code, toy.parent) == ["2", "0", "True"]
    assert python(code, toy.parent) == ["2", "1", "True"]


@pytest.mark.parametrize("was_collecting", [True, False])
def test_the_collector_is_left_as_it_was_found(was_collecting):
    (gc.enable if was_collecting else gc.disable)()
    try:
        with suppress(KeyError), kernels.collector_paused():
            assert not gc.isenabled()
            raise KeyError
        assert gc.isenabled() == was_collecting
    finally:
        gc.enable()


def test_others_can_compile_a_function_that_has_no_module():
    namespace = {}
    exec("def double(x): return 2 * x", namespace)
    assert numba.njit(namespace["double"])(2) == 4


def test_models_train_with_the_compiler_off(tmp_path):
    code = """
from nltk_memm import MaxentClassifier, MEMMTagger
print(MaxentClassifier.train([({"a": 1}, "x"), ({"b": 1}, "y")]).classify({"a": 1}))
tagger = MEMMTagger.train([[("a", "DT"), ("dog", "NN")], [("dogs", "NNS"), ("bark", "VB")]] * 2)
print(*[tag for _, tag in tagger.tag(["a", "dog"])])
"""
    assert python(code, tmp_path, NUMBA_DISABLE_JIT="1") == ["x", "DT", "NN"]


def test_the_compile_command_reaches_every_kernel(tmp_path):
    code = """
import gc
from numba.extending import is_jitted
from nltk_memm.cli import main
main(["compile"], standalone_mode=False)
ours = [x for x in gc.get_objects() if is_jitted(x) and "memm" in x.__module__]
print(len(ours), *[x.__name__ for x in ours if not x.signatures])
"""
    n_kernels, *missed = python(code, tmp_path)
    assert int(n_kernels) > 30
    assert missed == []
