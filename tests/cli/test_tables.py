"""Tables as pandas, R and spreadsheets write them."""

import numpy as np
import pytest
from harness import Port, assert_same, feed, refusal, written

TABLE = np.float32([[1.5, 20], [3.25, 1234.5]])
SERIES = np.float32([1.5, 2.5, 3.5])


@pytest.mark.parametrize("shape", [(2, 2), (-1, 2), (-1, -1), (1, -1, 2)])
@pytest.mark.parametrize(
    "text",
    [
        ",a,b\n0,1.5,20\n1,3.25,1234.5\n",  # pandas's defaults
        ",0,1\n7,1.5,20\n3,3.25,1234.5\n",
        "\ta\tb\n0\t1.5\t20\n1\t3.25\t1234.5\n",
        ",Unnamed: 0,a,b\n0,0,1.5,20\n1,1,3.25,1234.5\n",
        "index,0,1\n0,1.5,20\n1,3.25,1234.5\n",
        ",a,b\n2024-01-01 10:00,1.5,20\n2024-01-01 11:00,3.25,1234.5\n",
        '"","a","b"\n"1",1.5,20\n"2",3.25,1234.5\n',  # R's write.csv, write.csv2 and write.table
        '"";"a";"b"\n"1";1,5;20\n"2";3,25;1234,5\n',
        '"a" "b"\n"Mazda RX4" 1.5 20\n"Valiant" 3.25 1234.5\n',
        'Report,,\n,,\n,"mass, net",b\n,1.5,20\n,3.25,"1,234.5"\n,,\n',  # spreadsheets
        'sep=,\na,b,\n"1,5",20,\n"3,25","1234,5",\n',
        "Report,\n,\n1.5,20\n3.25,1234.5\n",
        "a,b\n,kg\n1.5,20\n3.25,1234.5\n",
        "\t1.5,\t20,\n\t3.25,\t1234.5\n",
        "\t1.5\t20\n\t3.25\t1234.5\n",
    ],
)
def test_headings_and_indices_are_left_out(text, shape):
    assert_same(feed(Port(shape), written(text))[0].reshape(2, 2), TABLE)


@pytest.mark.parametrize(
    ("text", "shape"),
    [
        (",0\n0,1.5\n1,2.5\n2,3.5\n", (-1,)),
        ('"","x"\n"1",1.5\n"2",2.5\n"3",3.5\n', (-1,)),
        ("0\n1.5\n2.5\n3.5\n", (3,)),
        ("A title\n\nsensor 1\n1.5\n2.5\n3.5\n\n\n", (-1,)),
        ("1.5\n\n2.5\n\n3.5\n", (-1,)),
        ("1.5\n\n2.5\n3.5\n", (3,)),
        ("1.5\n# a comment\n2.5\n3.5\n", (-1,)),
    ],
)
def test_one_column(text, shape):
    assert_same(feed(Port(shape), written(text))[0], SERIES)


NAN = np.nan
FILL = "--missing nan"


@pytest.mark.parametrize(
    ("text", "shape", "flags", "expected"),
    [
        ("0,1\n29,62\n8,15", (-1, 2), "--heading-lines 1", [[29, 62], [8, 15]]),
        ("0,1\n29,62\n8,15", (2, 2), "--heading-lines 1", [[29, 62], [8, 15]]),
        ("0,1\n29,62", (-1, 2), "--heading-lines 0", [[0, 1], [29, 62]]),
        ("0,1\n29,.5", (2, 2), "--heading-lines 0", [[0, 1], [29, 0.5]]),
        ("0\n1.5\n2.5", (-1,), "--heading-lines 1", [1.5, 2.5]),
        ("0\n1\n2", (2,), "--heading-lines 1", [1, 2]),
        ("2020,2021\n.5,.5\n.5,.5", (-1, 2), "--heading-lines 1", [[0.5, 0.5]] * 2),
        ("mass,2020\n1,7", (-1, 2), "--heading-lines 1", [[1, 7]]),
        ("title\nvalue\n1.5", (-1,), "--heading-lines 2", [1.5]),
        ("0,1.5\n1,2.5", (-1, -1), "--index-columns 1", [[1.5], [2.5]]),
        ("0,1.5\n1,2.5", (-1, -1), "--index-columns 0", [[0, 1.5], [1, 2.5]]),
        ("t,a\n1,5\n2,7", (-1,), "--index-columns 1", [5, 7]),
        ("id,a,b\n17,1,2\n4,3,4", (-1, 2), "--index-columns 1", [[1, 2], [3, 4]]),
        ("day,a\n2024-01-01,5\n2024-01-02,7", (-1, -1), "--index-columns 1", [[5], [7]]),
        ("10:30,5\n10:31,7", (-1, -1), "--index-columns 1", [[5], [7]]),
        (",a\n0,5\n1,7", (2, 2), "--index-columns 0", [[0, 5], [1, 7]]),
        ("1,5;1.234,5", (-1,), "--decimal comma", [1.5, 1234.5]),
        ("1,5\n7,5", (-1,), "--decimal comma", [1.5, 7.5]),
        ("mass\n3,5\n7,5", (-1, -1), "--decimal comma", [[3.5], [7.5]]),
        ("1,5 7,5", (-1,), "--decimal comma", [1.5, 7.5]),
        ('a,b\n"1,234",5', (-1, 2), "--decimal point", [[1234, 5]]),
        ("3,2;5,4", (-1,), "--decimal point", [3, 2, 5, 4]),
        ('value\n1.5\n""\n3.5', (-1,), FILL, [1.5, NAN, 3.5]),
        ('value\n""\n1.5\n""', (-1,), FILL, [NAN, 1.5, NAN]),
        ("value\n#N/A\n2.5", (-1,), FILL, [NAN, 2.5]),
        ("value\n#DIV/0!\n2.5", (-1,), FILL, [NAN, 2.5]),
        ('"x"\nNA\n2.5', (-1,), FILL, [NAN, 2.5]),
        ("value\n1.5\n\n3.5", (-1,), FILL, [1.5, NAN, 3.5]),
        ("value\n1.5\n\n3.5", (3,), FILL, [1.5, NAN, 3.5]),
        ("value\n1.5\n\n3.5", (-1,), "--skip-empty-rows", [1.5, 3.5]),
        ("a,b\n,\n3,4", (-1, 2), FILL, [[NAN, NAN], [3, 4]]),
        ("a,b\n5,2\n,\n3,4", (-1, 2), "--skip-empty-rows", [[5, 2], [3, 4]]),
        ("a,b\n5,2\n,", (2, 2), FILL, [[5, 2], [NAN, NAN]]),
        ("a,b\nNA,NA\n3,4", (-1, 2), FILL, [[NAN, NAN], [3, 4]]),
        ("a,b\n5,\n3,", (-1, -1), FILL, [[5, NAN], [3, NAN]]),
        ("5,\n3,4", (-1, 2), "--missing -1", [[5, -1], [3, 4]]),
        ("5\t\t6\n3\t\t4", (-1, -1), FILL, [[5, NAN, 6], [3, NAN, 4]]),
        (",a\nann,\nbob,4", (-1,), FILL, [NAN, 4]),
        ("[1,null,,3]", (-1,), FILL, [1, NAN, NAN, 3]),
    ],
)
def test_the_message_names_the_flag_that_settles_it(text, shape, flags, expected):
    named = "--missing X" if flags.startswith("--missing") else flags
    assert named in refusal([Port(shape)], "--input", written(text))
    assert_same(feed(Port(shape), "x.txt", *flags.split())[0], np.float32(expected))


@pytest.mark.parametrize(
    ("text", "shape", "expected"),
    [
        ("0,1\n2,3", (2, 2), [[0, 1], [2, 3]]),
        ("0 1\n2 3", (-1, 2), [[0, 1], [2, 3]]),
        ("0,1,2", (-1,), [0, 1, 2]),
        ("[[0,1],\n[1,2]]", (-1, -1), [[0, 1], [1, 2]]),
        ("1,5\n2,7", (-1, 2), [[1, 5], [2, 7]]),
        ("ids\n0\n5", (-1,), [0, 5]),
        ("1,2,3,\n4,5,", (5,), [1, 2, 3, 4, 5]),
    ],
)
def test_data_that_only_resembles_a_heading_or_an_index(text, shape, expected):
    assert_same(feed(Port(shape), written(text))[0], np.float32(expected))


@pytest.mark.parametrize("text", ["a,b,c\n5,2,3\n4,5,6", "5,2,3\n4,5,6", "5.5,2,3\n4,5,6"])
def test_a_column_too_many_is_not_blamed_on_a_decimal_comma(text):
    message = refusal([Port((-1, 2))], "--input", written(text))
    assert "2 rows of 3 numbers" in message
    assert "comma" not in message
