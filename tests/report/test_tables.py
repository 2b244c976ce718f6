import csv

import numpy as np

from dtc.report.tables import label_header, label_lines, write_lines
from dtc.report.wording import agreement_lines


def test_ids_stay_as_typed_unless_a_spreadsheet_would_run_them(tmp_path):
    plain = ["007", "-5", "a,b", 'say "x"', "two\nlines", "a;=b", "Zoë", "NA"]
    formulas = ["=1+1", "+cmd", "-1+2", "@SUM(A1)"]
    lines = label_lines(np.array(plain + formulas), np.full((12, 2), [0.25, 0.75]), None)
    write_lines(tmp_path / "a.csv", label_header(2, None), lines)
    with (tmp_path / "a.csv").open(encoding="utf-8", newline="") as file:
        rows = list(csv.reader(file))
    assert [row[0] for row in rows[1:]] == plain + [f"'{formula}" for formula in formulas]
    assert [float(cell) for cell in rows[1][1:]] == [1, 0.25, 0.75]


def test_series_without_a_label_are_not_scored():
    (line,) = agreement_lines(np.array(["a", "a", "b", "b", ""]), np.array([0, 0, 1, 1, 0]), "")
    assert line.endswith("ARI 1.00, NMI 1.00")
    assert not agreement_lines(np.array(["a", "a", ""]), np.array([0, 1, 0]), "")
