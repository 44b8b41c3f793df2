import csv
import gzip
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from nltk_memm.corpus.tables import read_table
from nltk_memm.storage.source import Source

HEADER = ["text", "label"]


@pytest.fixture(scope="module")
def table_in(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tables")

    def table_in(content, name="table"):
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        header, rows = read_table(Source(folder / name), lambda cells: "label" in cells)
        return header, list(rows)

    return table_in


cells = st.text('ab ,;"\n', min_size=1).map(str.strip).filter(lambda cell: cell.strip('",;'))


@given(
    st.lists(st.tuples(cells, st.sampled_from("xy")).map(list), min_size=1),
    st.sampled_from("\t,;"),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
)
def test_what_the_csv_module_writes_reads_back(table_in, rows, delimiter, quoting):
    file = io.StringIO()
    csv.writer(file, delimiter=delimiter, quoting=quoting).writerows([HEADER, *rows])
    header, found = table_in(file.getvalue())
    assert (header, [cells for _, cells in found]) == (HEADER, rows)


def test_a_spreadsheets_titles_and_empty_rows(table_in):
    content = '\ufeffsep=;\r\nReviews;;\r\n;;\r\ntext;label;\r\n"a;\r\nb";x;\r\n;;\r\nc, d;;\r\n'
    assert table_in(content) == ([*HEADER, ""], [(5, ["a;\r\nb", "x", ""]), (8, ["c, d", "", ""])])


def test_quotation_marks_that_quote_nothing_are_text(table_in):
    texts = ['"Great', "dull", 'so-so"', '"Up" is good']
    _, rows = table_in("".join(f"{text}\tx\n" for text in texts))
    assert [text for _, (text, _) in rows] == texts


def test_a_row_that_does_not_fit(table_in):
    with pytest.raises(ValueError, match="line 3: 'b, c,y' has 3 columns, but the other lines"):
        table_in("text,label\na,x\nb, c,y\n")


def test_compressed_files(table_in):
    content = gzip.compress(b"text,label\na,x\n")
    assert table_in(content, "table.csv.GZ") == (HEADER, [(2, ["a", "x"])])
    with pytest.raises(ValueError, match=r"table\.gz cannot be read"):
        table_in(content[:-5], "table.gz")
