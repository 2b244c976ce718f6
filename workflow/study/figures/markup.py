"""A table of text as Markdown or LaTeX. Whatever the cells hold stays text."""

import re

import pandas as pd

_LATEX = {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
_LATEX |= {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "[": "{[}", "*": "{*}"}
_LATEX |= {sign: "\\" + sign for sign in "&%$#_{}"}


def markdown(table: pd.DataFrame) -> str:
    header, *rows = ("| " + " | ".join(map(markdown_text, row)) + " |" for row in _cells(table))
    return "\n".join([header, "|---" + "|---:" * (table.shape[1] - 1) + "|", *rows]) + "\n"


def markdown_text(text: str) -> str:
    return re.sub(r"([\\`*_|<>\[\]$&~])", r"\\\1", text)


def latex(table: pd.DataFrame, caption: str) -> str:
    """A float as wide as the text. It needs the booktabs and graphicx packages."""
    escape = str.maketrans(_LATEX)
    header, *rows = (
        " & ".join(cell.translate(escape) for cell in row) + r" \\" for row in _cells(table)
    )
    lines = [
        r"% Needs \usepackage{booktabs,graphicx}",
        r"\begin{table*}",
        rf"\caption{{{caption.translate(escape)}}}",
        r"\resizebox{\textwidth}{!}{%",
        rf"\begin{{tabular}}{{l{'r' * (table.shape[1] - 1)}}}",
        *[r"\toprule", header, r"\midrule", *rows, r"\bottomrule"],
        r"\end{tabular}}",
        r"\end{table*}",
    ]
    return "\n".join(lines) + "\n"


def _cells(table: pd.DataFrame) -> list[list[str]]:
    return [[str(cell) for cell in row] for row in [table.columns, *table.to_numpy()]]
