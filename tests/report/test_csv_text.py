"""Tables as CSV."""

import csv
import io

import numpy as np
import pandas as pd

from polyfit_cli.report import csv_text


def test_csv_blocks_join_up(monkeypatch):
    monkeypatch.setattr(csv_text, "ROWS", 3)
    columns = {
        "order": np.repeat([1, 2], 4),
        "solver": np.repeat(np.array(["gd(step=1, tol=0)", "cg"], object), [6, 2]),
        "gap": np.array([1e-300, np.nan, 0.1, 1 / 3, 5, 5, 5, 5]),
    }
    text = b"".join(csv_text.csv_pieces(columns))
    assert pd.read_csv(io.BytesIO(text)).equals(pd.DataFrame(columns))


def test_any_text_survives_a_csv_file():
    texts = ['5" probe', "A,1", "two\nlines", "a],[b", "null", "007", "", "\u6e29\u5ea6"]
    columns = {"label, first": np.array(texts, object), "value": np.arange(8.0)}
    text = b"".join(csv_text.csv_pieces(columns)).decode()
    header, *rows = csv.reader(io.StringIO(text))
    assert header == list(columns)
    assert rows == [[label, f"{k}.0"] for k, label in enumerate(texts)]


def test_text_is_no_formula_in_a_spreadsheet():
    columns = {"label": np.array(["=1+1", "@a"], object), "value": np.array([-1.0, 2.0])}
    assert b"".join(csv_text.csv_pieces(columns)) == b"label,value\n'=1+1,-1.0\n'@a,2.0\n"
