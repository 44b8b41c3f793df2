"""Imports point one way, and use only public names."""

import ast
from graphlib import TopologicalSorter
from importlib.util import resolve_name
from pathlib import Path

import nltk_memm

ROOT = Path(nltk_memm.__file__).parent
LAYERS = """
    progress checks tables unicode kernels threads processes linear sequence storage classify
    estimator tag corpus english patch __init__ experiments cli __main__
""".split()  # noqa: SIM905
MODULES = {
    ".".join(p.relative_to(ROOT.parent).with_suffix("").parts): p for p in ROOT.rglob("*.py")
}


def imports_of(module):
    """The (module, name) pairs that it imports from this package."""
    for node in ast.walk(ast.parse(MODULES[module].read_text("utf-8"))):
        if isinstance(node, ast.ImportFrom) and node.level:
            source = resolve_name("." * node.level + (node.module or ""), module.rpartition(".")[0])
            for name in (alias.name for alias in node.names):
                choices = (
                    f"{source}.{name}",
                    f"{source}.{name}.__init__",
                    source,
                    f"{source}.__init__",
                )
                yield next(filter(MODULES.__contains__, choices)), name


def test_imports_point_down():
    upward = [
        (module, target)
        for module in MODULES
        for target, _ in imports_of(module)
        if LAYERS.index(target.split(".")[1]) > LAYERS.index(module.split(".")[1])
    ]
    assert not upward


def test_no_modules_import_each_other():
    graph = {module: {target for target, _ in imports_of(module)} for module in MODULES}
    assert len(list(TopologicalSorter(graph).static_order())) == len(MODULES)


def test_private_names_stay_in_their_module():
    assert not [(m, name) for m in MODULES for _, name in imports_of(m) if name.startswith("_")]
