import csv
import gzip
import io

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from nltk_memm.storage import Source
from nltk_memm.storage.table import Dialect, dialect_of, guarded, read_table, unguarded

HEADER = ["text", "label"]


def is_header(cells):
    return "label" in cells


@pytest.fixture(scope="module")
def table_in(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tables")

    def table_in(content, name="table", delimiter=None):
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        source = Source(folder / name, delimiter=delimiter)
        header, rows = read_table(source, dialect_of(source, is_header), is_header)
        return header, list(rows)

    return table_in


def written(rows, **dialect):
    file = io.StringIO()
    csv.writer(file, **dialect).writerows(rows)
    return file.getvalue()


cells = st.text("a ,;|\t\"'\n\r=-é")
tables = st.lists(st.tuples(cells, cells.map("x{}".format)).map(list), min_size=1)
delimiters = st.sampled_from("\t,;|")


@given(tables, delimiters, st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]), st.booleans())
def test_what_the_csv_module_writes_is_read_or_refused(table_in, rows, mark, quoting, is_headed):
    content = written([HEADER] * is_headed + rows, delimiter=mark, quoting=quoting)
    try:
        header, found = table_in(content)
    except ValueError as error:
        refusal = str(error)
    else:
        assert (header, [cells for _, cells in found]) == (HEADER if is_headed else None, rows)
        return
    assert "also rows" in refusal or ("give delimiter" in refusal and not is_headed)


@given(tables, st.sampled_from(",;|"))
def test_what_pandas_writes_is_read(table_in, rows, mark):
    frame = pd.DataFrame(rows, columns=HEADER)
    header, found = table_in(frame.to_csv(sep=mark, lineterminator="\r\n"))
    assert (header[1:], [cells[1:] for _, cells in found]) == (HEADER, rows)


@given(tables, st.sampled_from(",;|:"))
def test_what_we_write_reads_back(table_in, rows, mark):
    content = "".join(Dialect(mark).line(row) + "\n" for row in rows)
    assert [cells for _, cells in table_in(content, delimiter=mark)[1]] == rows


@pytest.mark.parametrize("cell", ["-1.5e-05", "-.5", "-1,5", "+", "-", "+3", "a=b", "'tis"])
def test_numbers_and_signs_are_no_formulas(cell):
    assert guarded(cell) == unguarded(cell) == cell


@pytest.mark.parametrize("cell", ["=A1", "-1+2", "+A1", "@SUM(A1)", "\t=1"])
def test_formulas_are_guarded(cell):
    assert guarded(cell) == f"'{cell}"
    assert unguarded(guarded(cell)) == cell


def test_a_spreadsheets_titles_and_empty_rows(table_in):
    content = '\ufeffsep=;\r\nReviews\r\n;\r\ntext;label\r\n"a;\r\nb";x\r\n;\r\nc, d;\r\n'
    assert table_in(content) == (HEADER, [(5, ["a;\r\nb", "x"]), (8, ["c, d", ""])])


@pytest.mark.parametrize("n_before", [0, 3000])
def test_between_tabs_the_first_quotation_marks_show_if_they_quote(table_in, n_before):
    rows = [["a", "x"]] * n_before + [[text, "x"] for text in ['"Great', 'so"', '"Up" is good']]
    for content in written(rows, delimiter="\t"), "\n".join(map("\t".join, rows)):
        assert [cells for _, cells in table_in(content)[1]] == rows


@pytest.mark.parametrize("mark", "\t,;")
def test_cells_of_many_lines(table_in, mark):
    rows = [["one, two; three\n" * 7, "x"]] * 600
    assert [cells for _, cells in table_in(written(rows, delimiter=mark))[1]] == rows


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("text,label\na,x\nb, c,y\n", "line 3: .* has 3 columns, but the other lines have 2"),
        ('text,label\na,x\n"b,y\nc,x\n', "line 3: a quotation mark opens a cell"),
        ("a,b;x\nc,d;y\n", "line 1: ',' or ';' may be .*; give delimiter"),
        ('a\tx\n"b\ty\nc"\tx\n', "line 2: a quoted cell runs over lines that are also rows"),
        pytest.param("a,b\n" + f'"{"a" * 9999}\n",' * 1100, "line 2: .* over the limit", id="long"),
    ],
)
def test_refusals(table_in, content, message):
    with pytest.raises(ValueError, match=message):
        table_in(content)


def test_compressed_files(table_in):
    content = gzip.compress(b"text,label\na,x\n")
    assert table_in(content, "table.csv.GZ") == (HEADER, [(2, ["a", "x"])])
    with pytest.raises(ValueError, match=r"table\.gz cannot be read"):
        table_in(content[:-5], "table.gz")
