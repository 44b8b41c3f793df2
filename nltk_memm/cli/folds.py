"""Cross-validation, for `train --folds`."""

from collections.abc import Callable, Hashable, Sequence
from statistics import fmean, stdev
from typing import Any

from ..classify.scores import Evaluation
from ..tables import Report, Table
from ..tag.evaluation import TagEvaluation
lazy from ..experiments import Folds


def cross_validate[Item](
    items: Sequence[Item],
    n_folds: int,
    content: Callable[[Item], Hashable],
    train_and_score: Callable[[list[Item], list[Item]], Evaluation | TagEvaluation],
) -> Report:
    """Each fold's main scores, with their means and standard deviations.

    Items with the same `content` share a fold, or learning them by heart would seem to pay.
    """
    numbers: dict[Hashable, int] = {}
    groups = [numbers.setdefault(content(item), len(numbers)) for item in items]
    results = []
    for split in Folds(n_folds).of(len(numbers)):
        held_out = set(split.test.tolist())
        train = [item for item, group in zip(items, groups) if group not in held_out]
        test = [item for item, group in zip(items, groups) if group in held_out]
        results.append(_main_scores(train_and_score(train, test)))
    names = [name for name in results[0] if all(each.get(name) is not None for each in results)]
    columns = [[each[name] for each in results] for name in names]
    rows: list[tuple[Any, Any]] = list(enumerate(zip(*columns), 1))
    rows += [("mean", map(fmean, columns)), ("standard deviation", map(stdev, columns))]
    cells = [[label, *(f"{share:.2%}" for share in shares)] for label, shares in rows]
    return [Table(cells, "<" + ">" * len(names), ["fold", *names])]


def _main_scores(result: Evaluation | TagEvaluation) -> dict[str, Any]:
    if isinstance(result, Evaluation):
        return {"accuracy": result.accuracy, "macro F1": result.macro_f1}
    entities = dict(zip(["entity precision", "entity recall", "entity F1"], result.entities or ()))
    return {
        "accuracy": result.accuracy,
        "unknown words": result.unknown,
        **result.columns,
        **entities,
    }
