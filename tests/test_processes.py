"""Bulk tagging and experiments on workers, which are slow to start and so are shared."""

import os
import pickle
from contextlib import contextmanager
from itertools import count, islice

import joblib
import pytest
from nltk import UnigramTagger

from nltk_memm import MEMMTagger, experiments, processes
from nltk_memm.experiments import RandomSplits, features
from nltk_memm.processes import in_processes
from nltk_memm.tag import bulk
from nltk_memm.tag.bulk import tag_in_bulk


@pytest.fixture(autouse=True)
def small_batches(monkeypatch):
    monkeypatch.setattr(bulk, "BATCH_TOKENS", 20)


@pytest.fixture(scope="module")
def tagger(tagged_sents):
    return MEMMTagger.train(tagged_sents)


@pytest.fixture(scope="module")
def text(tagged_sents):
    return [[word for word, _ in s[:n]] for n in range(8) for s in tagged_sents]


@pytest.fixture(scope="module")
def cluster():
    distributed = pytest.importorskip("distributed")
    local = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with distributed.LocalCluster(n_workers=2, threads_per_worker=1, **local) as cluster:
        yield cluster


@contextmanager
def working_on(cluster):
    with (
        pytest.importorskip("distributed").Client(cluster) as client,
        joblib.parallel_config(backend="dask"),
    ):
        yield client


def small_grid(jobs=None):
    settings = {"sizes": [20, 500], "windows": [0, 2], "splits": RandomSplits(2)}
    return experiments.combined("interest", **settings, jobs=jobs).text("json")


@pytest.fixture(scope="module")
def grid_in_one_process():
    return small_grid(jobs=1)


@pytest.mark.parametrize("n_jobs", [1, 2])
def test_results_are_those_of_tag_sents(tagger, text, n_jobs):
    assert list(tag_in_bulk(tagger, iter(text), n_jobs)) == tagger.tag_sents(text)
    assert list(tag_in_bulk(tagger, [], n_jobs)) == []


def test_any_nltk_tagger_will_do(tagged_sents, text):
    tagger = UnigramTagger(tagged_sents)
    assert list(tag_in_bulk(tagger, text, 2)) == tagger.tag_sents(text)


def test_a_lambda_reaches_the_workers(tagged_sents, text):
    tagger = MEMMTagger.train(tagged_sents, lambda tokens, i, history: {"word": tokens[i]})
    assert list(tag_in_bulk(tagger, text, 2)) == tagger.tag_sents(text)


@pytest.mark.filterwarnings("error")
def test_an_endless_stream_is_read_only_a_little_ahead():
    numbers = count()
    results = in_processes(str, numbers, 2)
    assert list(islice(results, 30)) == list(map(str, range(30)))
    results.close()
    assert next(numbers) <= 30 + 2 * 2 * processes._AHEAD


def test_each_worker_unpickles_the_job_once():
    calls = []

    def job(batch):
        calls.append(batch)
        return os.getpid(), len(calls)

    results = list(in_processes(job, range(20), 2))
    assert len(set(results)) == 20
    assert os.getpid() not in dict(results)


def test_errors_come_back_from_workers(tagger):
    with pytest.raises(TypeError, match="split it into words"):
        list(tag_in_bulk(tagger, ["not split"], 2))


@pytest.mark.corpus("senseval")
def test_an_experiment_does_not_depend_on_the_number_of_jobs(grid_in_one_process):
    assert small_grid(jobs=2) == grid_in_one_process


@pytest.mark.corpus("senseval")
def test_an_experiment_on_a_dask_cluster(cluster, grid_in_one_process):
    here = os.getpid()

    def elsewhere(instance):
        assert os.getpid() != here
        return features.collocations(instance)

    def compare(detector):
        settings = {"models": "maxent", "splits": RandomSplits(2)}
        return experiments.compare({"own": detector}, "interest", **settings).scores

    with working_on(cluster):
        remote = small_grid(), compare(elsewhere)
    assert remote == (grid_in_one_process, compare(features.collocations))


def test_tagging_on_a_dask_cluster(cluster, tagger, text):
    with working_on(cluster) as client:
        assert list(tag_in_bulk(tagger, iter(text))) == tagger.tag_sents(text)
        used = set(in_processes(lambda batch: os.getpid(), range(20), -1))
        assert used <= set(client.run(os.getpid).values())


def test_dask_is_sent_the_model_once(cluster):
    model = os.urandom(1_000_000)
    with working_on(cluster) as client:
        sizes, submit = [], client.submit

        def measured(function, **arguments):
            sizes.append(len(pickle.dumps(arguments["tasks"])))
            return submit(function, **arguments)

        client.submit = measured
        assert list(in_processes(model.__getitem__, range(6), -1)) == list(model[:6])
    assert 0 < max(sizes) < len(model) / 100
