"""`dtc.windows`: the reader, asked to cut a recording."""

from typing import Any

from dtc.data.dataset import Dataset
from dtc.data.tables.layout import Layout
from dtc.data.tables.read import read_table


def windows(data: Any, size: str | int, hop: str | int | None = None, **options: Any) -> Dataset:
    """Cut a recording into series that `DTC` can cluster. Each has its start time as its id.

    Parameters
    ----------
    data : Series, DataFrame, array (steps,) or (steps, channels), or the path of a file
    size : str or int
        Such as "90s", "15min", "6h", "1d", "1w", "1mo", "1y", or a number of steps. Days start at
        midnight, weeks on Monday and years on 1 January, all in local time.
    hop : str or int, optional
        From the start of one window to the start of the next. By default, `size`.
    **options
        Fields of `Layout`, such as `value_columns="cnt"`.

    Examples
    --------
    >>> import pandas as pd
    >>> hourly = pd.Series(range(72), pd.date_range("2024-03-01", periods=72, freq="h"))
    >>> days = windows(hourly, "1d")
    >>> days.values.shape, str(days.ids[2])
    ((3, 1, 24), '2024-03-03')
    """
    return read_table(data, Layout(window=size, hop=hop, **options))
