import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from matplotlib.text import Text
from sklearn.exceptions import NotFittedError

from dtc import DTC
from tests.conftest import ROOT
from tests.report.samples import groups


@pytest.fixture(scope="module")
def fitted():
    values, _ = groups("timing", count=40)
    names = [f"$\\bad{row}$" for row in range(40)]
    frame = pd.DataFrame(values[:, 0].T, pd.date_range("2024-01-01", periods=200), names)
    return DTC(2).fit(frame), frame


def test_plot_draws_each_clusters_median_on_real_times(fitted):
    model, frame = fitted
    figure = model.plot(frame)
    assert isinstance(figure, Figure)
    for cluster, line in enumerate(figure.axes[0].lines):
        median = frame.loc[:, model.labels_ == cluster].median(axis=1)
        assert np.corrcoef(line.get_ydata(), median)[0, 1] > 0.99
        assert line.get_xdata()[0] == np.datetime64("2024-01-01")
    assert figure._repr_png_().startswith(b"\x89PNG")  # an id read as a formula would fail here
    assert any("$\\bad" in text.get_text() for text in figure.findobj(Text))


def test_a_loaded_model_writes_the_same_page(fitted, tmp_path):
    model, frame = fitted
    model.report(frame, tmp_path / "fitted.html")
    model.save(tmp_path / "model.dtc")
    DTC.load(tmp_path / "model.dtc").report(frame, str(tmp_path / "loaded.html"))
    assert (tmp_path / "loaded.html").read_bytes() == (tmp_path / "fitted.html").read_bytes()


def test_new_series_are_reported_without_those_left_out(fitted, tmp_path):
    model, frame = fitted
    new = frame.iloc[:, :6:2].assign(blank=np.nan)  # all of one cluster
    with pytest.warns(UserWarning, match="blank"):
        model.report(new, tmp_path / "page.html")
    page = (tmp_path / "page.html").read_text("utf-8")
    assert all(f">{name}" in page for name in new.columns[:3])
    assert "3 series, and 1 left out" in page and "Of the series that were fitted:" in page


def test_the_page_says_when_new_series_are_unlike_the_fit(fitted, tmp_path):
    model, frame = DTC(2, by="overall").fit(fitted[1]), fitted[1]
    model.report(frame, tmp_path / "own.html")
    with pytest.warns(UserWarning, match="unlike") as said:
        model.report(1000 * frame, tmp_path / "new.html")
    assert f"Warning: {said[0].message}." in (tmp_path / "new.html").read_text("utf-8")
    assert 'id="unlike"' not in (tmp_path / "own.html").read_text("utf-8")


def test_a_result_outlives_a_later_fit(fitted):
    result = (model := DTC(2).fit(fitted[1])).result(fitted[1])
    before = result.summary
    model.set_params(n_clusters=3).fit(fitted[1])
    assert result.summary == before


@pytest.mark.parametrize("recipe", ["multiscale", "paper", "transient"])
def test_a_model_of_format_1_has_a_page(recipe, tmp_path):
    model = DTC.load(ROOT / "tests" / "models" / f"format1-{recipe}.dtc")
    X = np.random.default_rng(0).normal(size=(24, model.n_channels_, model.length_))
    model.report(X, tmp_path / "page.html")
    assert not any("also group" in line for line in model.result(X).summary)
    assert f"Recipe {recipe}" in (tmp_path / "page.html").read_text("utf-8")


def test_an_unfitted_model_says_so():
    with pytest.raises(NotFittedError):
        DTC().plot(np.zeros((4, 20)))
