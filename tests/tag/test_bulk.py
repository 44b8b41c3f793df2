import os
import pickle
from itertools import count, islice

import joblib
import pytest
from nltk import UnigramTagger

from nltk_memm import MEMMTagger, processes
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


def test_on_a_dask_cluster(tagger, text):
    distributed = pytest.importorskip("distributed")
    options = {"n_workers": 2, "threads_per_worker": 1, "dashboard_address": "127.0.0.1:0"}
    with (
        distributed.LocalCluster(host="127.0.0.1", **options) as cluster,
        distributed.Client(cluster) as client,
        joblib.parallel_config(backend="dask"),
    ):
        assert list(tag_in_bulk(tagger, iter(text))) == tagger.tag_sents(text)
        used = set(in_processes(lambda batch: os.getpid(), range(20), -1))
        assert used <= set(client.run(os.getpid).values())


def test_dask_is_sent_the_model_once():
    distributed = pytest.importorskip("distributed")
    model = os.urandom(1_000_000)
    options = {"n_workers": 1, "processes": False, "dashboard_address": "127.0.0.1:0"}
    with (
        distributed.LocalCluster(host="127.0.0.1", protocol="tcp", **options) as cluster,
        distributed.Client(cluster) as client,
        joblib.parallel_config(backend="dask"),
    ):
        sizes, submit = [], client.submit

        def measured(function, **arguments):
            sizes.append(len(pickle.dumps(arguments["tasks"])))
            return submit(function, **arguments)

        client.submit = measured
        assert list(in_processes(model.__getitem__, range(6), -1)) == list(model[:6])
    assert 0 < max(sizes) < len(model) / 100
