import hashlib
import zipfile

import nltk
import pytest
from nltk.corpus.reader import WordListCorpusReader
from nltk.corpus.util import LazyCorpusLoader

from nltk_memm.corpus import corpora


@pytest.fixture
def index(tmp_path, monkeypatch):
    """An empty data folder, and a local index that offers a tiny names corpus."""
    archive, index = tmp_path / "names.zip", tmp_path / "index.xml"
    with zipfile.ZipFile(archive, "w") as content:
        content.writestr("names/female.txt", "Ada\n")
    data = archive.read_bytes()
    index.write_text(
        f'<nltk_data><packages><package id="names" subdir="corpora" url="{archive.as_uri()}" '
        f'size="{len(data)}" unzipped_size="4" unzip="1" '
        f'checksum="{hashlib.md5(data).hexdigest()}" '
        f'sha256_checksum="{hashlib.sha256(data).hexdigest()}"/></packages></nltk_data>'
    )
    monkeypatch.setattr(nltk.data, "path", [str(tmp_path)])
    monkeypatch.setattr(nltk, "download", nltk.downloader.Downloader(index.as_uri()).download)
    reader = LazyCorpusLoader("names", WordListCorpusReader, r".*\.txt")
    monkeypatch.setattr(nltk.corpus, "names", reader)
    return index


def test_a_missing_corpus_is_fetched_once_after_a_notice(index, capsys):
    assert not corpora.is_installed("names")
    for _ in range(2):
        assert corpora.load("names").words() == ["Ada"]
    assert corpora.is_installed("names")
    assert capsys.readouterr() == ("", "Downloading NLTK's names corpus...\n")


@pytest.mark.parametrize("unreachable", ["index.xml", "names.zip"])
def test_a_failed_fetch_says_what_to_run(index, unreachable):
    index.with_name(unreachable).unlink()
    with pytest.raises(LookupError, match=r"\(Error .*run: python -m nltk.downloader names$"):
        corpora.load("names")


@pytest.mark.parametrize("name", ["nmaes", "reader"])
def test_an_unknown_name_is_refused(name):
    with pytest.raises(ValueError, match=f"no corpus named '{name}'"):
        corpora.load(name)


def test_one_command_fetches_several():
    assert corpora.fetch_command("names", "rte") == "python -m nltk.downloader names rte"


def test_a_corpus_may_be_part_of_another_download():
    command = corpora.fetch_command("treebank_chunk", "treebank_raw", "universal_treebanks")
    assert command.endswith("downloader treebank universal_treebanks_v20")
