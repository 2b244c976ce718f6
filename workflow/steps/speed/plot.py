"""Join the timings into speed.csv, and draw how many times faster than each peer we are."""

from pathlib import Path

from dtc.report.style import new_figure, save_figure
from workflow.study.scoring.results import read_results, write_results


def run(parts: list[Path], csv: Path, png: Path) -> None:
    timings = read_results(*parts)
    write_results(timings, csv)
    compared = timings.dropna(subset="ratio")[::-1]
    figure, axes = new_figure(7.2, 0.7 + 0.36 * len(compared))
    axis, places = axes[0, 0], range(len(compared))
    bars = axis.barh(places, compared.ratio - 1, left=1)
    axis.bar_label(bars, compared.ratio.map("{:.1f}×".format), padding=3, fontsize=8)
    axis.set(xscale="log", xlabel="The peer's time over ours")
    axis.set_xticks(ticks := [1, 2, 5, 10, 20, 50], [f"{tick}×" for tick in ticks])
    axis.minorticks_off()
    axis.set_yticks(places, compared.case + "\nagainst " + compared.peer, fontsize=7)
    axis.set_xlim(min(1, compared.ratio.min() / 1.4), compared.ratio.max() * 1.5)
    save_figure(figure, png)
