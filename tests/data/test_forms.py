"""One table, saved in many ways, always reads the same."""

import bz2
import gzip
import io
import json
import lzma
import zipfile

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dnm2hw.data import Layout, Reading, limits, read_table, read_test, table_from
from dnm2hw.errors import UserError

rng = np.random.default_rng(0)
FRAME = pd.DataFrame(
    {
        "größe (m)": rng.normal(size=40),
        "count": rng.integers(-50, 5000, 40),
        "city": rng.choice(["Zürich", "New York", "NA"], 40),
        "class": rng.choice(["yes", "no"], 40),
    }
)
CLEAN = FRAME.to_csv(index=False, lineterminator="\n")
HEAD, *BODY = CLEAN.splitlines(keepends=True)


def csv(**options):
    return FRAME.to_csv(**{"index": False, **options}).encode()


def binary(write):
    file = io.BytesIO()
    write(file)
    return file.getvalue()


def arff():
    names = "@attribute 'größe (m)' real\n@attribute count integer\n@attribute city {Zürich,'New York',NA}\n"
    rows = "".join(BODY).replace("New York", "'New York'")
    return f"% a comment\n@RELATION x\n{names}@attribute class {{yes,no}}\n@data\n{rows}".encode()


def zipped(**members):
    def write(file):
        with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
            for name, content in members.items():
                archive.writestr(name, content)

    return binary(write)


def json_lines():
    return "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in FRAME.to_dict("records"))


def loose_arff():
    names, rows = arff().decode().split("@data\n")
    return (
        names.replace("@attribute ", "@attribute\t") + "@data\n" + rows.replace(",", "\t").replace("\n", " % it's so\n")
    ).encode()


def plain_arrays():
    return {name: np.array(cells.tolist()) for name, cells in FRAME.items()}


FORMS = {
    "clean": CLEAN.encode,
    "semicolons": lambda: csv(sep=";"),
    "decimal commas": lambda: csv(sep=";", decimal=","),
    "quoted decimal commas": lambda: csv(decimal=","),
    "tabs": lambda: csv(sep="\t"),
    "bars": lambda: csv(sep="|"),
    "spaces": lambda: csv(sep=" "),
    "aligned": lambda: b" " + csv(sep=";", quoting=2).replace(b";", b"  \t "),
    "padded": lambda: CLEAN.replace(",", " , ").encode(),
    "padded quotes": lambda: csv(quoting=1).replace(b",", b" , "),
    "mark": lambda: CLEAN.encode("utf-8-sig"),
    "utf-16": lambda: csv(sep="\t").decode().encode("utf-16"),
    "spaces and decimal commas": lambda: csv(sep=" ", decimal=","),
    "utf-32": lambda: CLEAN.encode("utf-32"),
    "windows": lambda: CLEAN.replace("\n", "\r\n").encode("cp1252"),
    "old mac": lambda: CLEAN.replace("\n", "\r").encode(),
    "accents apart": lambda: CLEAN.replace("ü", "u\u0308").encode(),
    "blank rows": lambda: "".join(["\n", HEAD, "\n", *BODY[:5], "  \n,,,\n", *BODY[5:], ",,,\n\n"]).encode(),
    "title": lambda: f"Survey of 2024\n\n{CLEAN}".encode(),
    "padded title": lambda: f"Survey,,,\nExported,2024,,\n,,,\n{CLEAN}".encode(),
    "title with commas": lambda: f"Survey, north, 2024\n{CLEAN}".encode(),
    "comments": lambda: f"# made by a logger\n{CLEAN}# end\n".encode(),
    "excel's hint": lambda: b"sep=;\n" + csv(sep=";"),
    "trailing separator": lambda: CLEAN.replace("\n", ",\n").encode(),
    "long header": lambda: "".join([HEAD.replace("\n", ",\n"), *BODY]).encode(),
    "long rows": lambda: (HEAD + "".join(BODY).replace("\n", ",\n")).encode(),
    "pandas index": lambda: csv(index=True),
    "row names": lambda: csv(index=True, index_label=False),
    "units": lambda: "".join([HEAD, "m,pieces,,\n", *BODY]).encode(),
    "joined": lambda: "".join([HEAD, *BODY[:9], HEAD, *BODY[9:]]).encode(),
    "joined with marks": lambda: "".join(["\ufeff", HEAD, *BODY[:9], "\ufeff", HEAD, *BODY[9:]]).encode(),
    "thousands": lambda: FRAME.assign(count=FRAME["count"].map("{:,}".format)).to_csv(index=False).encode(),
    "minus signs": lambda: CLEAN.replace("-", "−").encode(),
    "gzip": lambda: gzip.compress(CLEAN.encode()),
    "xz": lambda: lzma.compress(CLEAN.encode()),
    "bz2": lambda: bz2.compress(CLEAN.encode()),
    "zip": lambda: zipped(**{"in/a.csv": CLEAN, "README.txt": "Hello", "__MACOSX/._a.csv": "x"}),
    "zipped parquet": lambda: zipped(a=FRAME.to_parquet()),
    "utf-16 without a mark": lambda: CLEAN.encode("utf-16-le"),
    "json lines": lambda: json_lines().encode(),
    "json lines from windows": lambda: json_lines().replace("\n", "\r\n").encode("utf-16"),
    "feather": lambda: binary(FRAME.to_feather),
    "arff with tabs and comments": loose_arff,
    "arff from windows": lambda: arff().decode().encode("utf-16"),
    "arff": arff,
    "parquet": lambda: FRAME.set_axis(rng.permutation(40)).to_parquet(),
    "npz": lambda: binary(lambda file: np.savez(file, **plain_arrays())),
}


@pytest.fixture
def read(tmp_path):
    def read(content, **options):
        (tmp_path / "table").write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_table(tmp_path / "table", Reading(**options))

    return read


def assert_holds(table, frame):
    assert {name: cells.tolist() for name, cells in table.features.items()} == frame.iloc[:, :-1].to_dict("list")
    assert [table.classes[label] for label in table.labels] == frame.iloc[:, -1].tolist()


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_table_for_training_and_testing(read, form, tmp_path):
    assert_holds(read(FORMS[form]()), FRAME)
    assert_holds(read_test(tmp_path / "table", table_from(FRAME.iloc[:, :-1], FRAME["class"]).schema), FRAME)


def test_a_workbook_with_a_title_and_a_second_sheet(read):
    frame = FRAME.round(9)

    def write(file):
        with pd.ExcelWriter(file) as book:
            frame.head(9).to_excel(book, sheet_name="Few", index=False)
            frame.to_excel(book, sheet_name="All", index=False, startrow=3, startcol=1)
            book.sheets["All"]["B1"] = "A title"

    assert_holds(read(binary(write)), frame)
    assert_holds(read(binary(write), layout=Layout(sheet="few")), frame.head(9))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "cp1252"])
def test_the_encoding_of_a_file_longer_than_the_sample(read, encoding):
    assert read(("k,y\n" + "1,éé\n3,€€\n" * 15000).encode(encoding)).classes == ("éé", "€€")


def test_the_first_accent_may_come_after_the_sample(read, caplog):
    assert read("k,y\r\n" + "1,a\r\n" * 40000 + "3,é\r\n").classes == ("a", "é") and "--encoding" not in caplog.text


def test_a_code_page_is_never_assumed_in_silence(read, caplog):
    assert read("k,y\n1,\x1b[1mé\n3,b\n").classes == ("\x1b[1mé", "b") and "--encoding" not in caplog.text
    read("k,y\n1,für\n3,b\n".encode("mac_roman"))
    assert "--encoding" in caplog.text


@pytest.mark.parametrize("encoding", ["klingon", "hex", "undefined"])
def test_an_encoding_that_reads_no_text_is_refused(read, encoding):
    with pytest.raises(UserError, match=encoding):
        read(CLEAN, layout=Layout(encoding=encoding))


def test_a_matrix_and_its_labels_in_npz(read):
    table = read(binary(lambda file: np.savez(file, y=[0, 1, 1], X=[[1.5, 2], [3, 4], [5, 6]])))
    assert_holds(table, pd.DataFrame({"col1": [1.5, 3, 5], "col2": [2, 4, 6], "y": ["0", "1", "1"]}))


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("1.5,7,a\n2.5,3,b\n" * 9, ["col1", "col2"]),
        ("?,7,a\n2.5,3,b\n" + "1,3,a\n" * 9, ["col1", "col2"]),
        ("A title\n" + "1.5,7,a\n2.5,3,b\n" * 9, ["col1", "col2"]),
        ("1,5;7,25;a\n2,5;3,5;b\n" * 9, ["col1", "col2"]),
        ("1,5 7,25 a\n2,5 3,5 b\n" * 9, ["col1", "col2"]),
        ("1,big cat\n2,small dog\n" * 9, ["col1"]),
        ("x,o,won\no,x,lost\n" * 9, ["col1", "col2"]),
        ("left,right,end\n" + "x,o,won\no,x,lost\n" * 9, ["left", "right"]),
        ("0,1,target\n" + "1.5,7,0\n2.5,3,1\n" * 9, ["0", "1"]),
        ("0,1,2\n" + "1.5,7.5,0\n2.5,3,1\n" * 9, ["0", "1"]),
        ("400,410,class\n" + "1.5,7,a\n2.5,3,b\n" * 9, ["400", "410"]),
        ("0,1,0\n" + "1,1,0\n0,1,1\n" * 9, ["col1", "col2"]),
        ("# a b y\n" + "1.5 7 0\n2.5 3 1\n" * 9, ["a", "b"]),
        ("Device,ABC\nRate,100\n\nk,y\n" + "1,p\n3,q\n" * 9, ["k"]),
        ("My own data\nk j class\n" + "1 2 p\n3 4 q\n" * 9, ["k", "j"]),
        ("k,y\n" + "a;b,p\nc;d,q\n" * 9, ["k"]),
        ("x,y\n0,a\n1,b\n", ["x"]),
    ],
)
def test_the_header_is_found_or_found_missing(read, text, names):
    assert list(read(text).features) == names


@pytest.mark.parametrize(
    ("content", "complaint"),
    [
        ("", "is empty"),
        ("a,b\n", "no rows"),
        ("a,a,y\n1,2,p\n3,4,q\n", "2 columns are called 'a'"),
        ('x,y\n"1,234",a\n17,b\n', "--decimal"),
        ("x;y\n1.234;a\n17;b\n", "--decimal"),
        ("age,2019,2020,y\n" + "1,2,3,0\n4,5,6,1\n" * 5, "--header or --no-header"),
        ("oops,p\n" + "1,p\n3,q\n" * 9, "--header or --no-header"),
        ("Report,north\nk,y\n" + "a,p\nb,q\n" * 9, "line 1 or line 2 .* --skip-lines"),
        (CLEAN + "1,2\n" + BODY[0], r"line 42 has 2 cell"),
        (CLEAN + "1,2,a,yes,more\n", r"line 42 has 5 cell"),
        ("".join([HEAD, *BODY[:3], '1,2,a,"yes\n', *BODY[3:]]), "line 5 .* stray quote"),
        (gzip.compress(CLEAN.encode())[:-30], "damaged"),
        (b"PAR1 and no more", "Parquet file cannot be read"),
        (binary(lambda file: np.savez(file, X=np.array([{}], object))), "npz file cannot be read"),
        (bz2.compress(CLEAN.encode())[:20] + bytes(90), "damaged"),
        (lzma.compress(CLEAN.encode())[:-90], "damaged"),
        (b"MATLAB 7.3 MAT-file" + bytes(200), "-v7"),
        (binary(lambda file: np.save(file, np.array([{}], object))), "npy file cannot be read"),
    ],
    ids=lambda value: str(value)[:12],
)
def test_what_is_damaged_or_ambiguous_is_refused_with_its_cause(read, content, complaint):
    with pytest.raises(UserError, match=complaint):
        read(content)


@pytest.mark.parametrize(
    "content",
    [
        bytes(range(256)) * 9,
        rng.bytes(5000),
        rng.integers(0, 900, 2000).astype("<i2").tobytes(),
        rng.integers(1000, 4000, 2000).astype("<i2").tobytes(),
        rng.normal(size=500).astype("<f4").tobytes(),
        b"\x89HDF\r\n\x1a\n" + (bytes(30) + b"TREE\1") * 50,
        b"%PDF-1.4\n1 0 obj\n",
        FRAME.to_html().encode(),
        FRAME.to_json(orient="records").encode(),
    ],
    ids=lambda content: str(content[:8]),
)
@pytest.mark.parametrize("encoding", [None, "cp1252"])
def test_any_other_form_gets_the_list_of_forms(read, content, encoding, caplog):
    with pytest.raises(UserError, match="not a form that we read.*CSV.*MATLAB.*zip") as error:
        read(content, layout=Layout(encoding=encoding))
    assert "--encoding" not in str(error.value) + caplog.text


@pytest.mark.parametrize("form", ["gzip", "xz", "bz2", "zip", "feather", "npz", "json lines"])
def test_limits_apply_to_what_a_file_expands_to(read, form, monkeypatch):
    monkeypatch.setitem(limits.LIMITS, "rows", 30)
    with pytest.raises(UserError, match="more than 30 rows"):
        read(FORMS[form]())


def test_options_settle_what_is_ambiguous(read):
    assert read('x,y\n"1,234",a\n17,b\n', layout=Layout(decimal=".")).features["x"].tolist() == [1234, 17]
    assert read('x,y\n"1,234",a\n17,b\n', layout=Layout(decimal=",")).features["x"].tolist() == [1.234, 17]
    layout = Layout(separator=":", header=True, skip_lines=1, encoding="cp1251", missing=["-999"])
    table = read("a:b\n1:2\n-999:да\n5:нет\n".encode("cp1251"), layout=layout)
    assert table.classes == ("да", "нет")
    np.testing.assert_array_equal(table.features["1"], [np.nan, 5])


@settings(max_examples=300)
@given(
    st.lists(st.sampled_from([*',,,;\t \n\n\n"#.-?\0', "1", "25", "a", "b", "1,5", "NA", "class", "é"]), max_size=40)
)
def test_any_text_gives_a_table_or_a_clear_error(tmp_path_factory, pieces):
    path = tmp_path_factory.getbasetemp() / "any.csv"
    path.write_text("".join(pieces), "utf-8")
    try:
        table = read_table(path)
    except UserError as error:
        assert "\n" not in str(error)
    else:
        assert len(table.classes) > 1 and len(table.features) == len(table.labels)
