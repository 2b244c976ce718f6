"""The catalogue: a row for each event, best first. docs/mms.md describes the columns."""

import numpy as np
import pandas as pd

from dtc.data.space.normal import magnetopause_distance
from dtc.data.space.tt2000 import SECOND, utc_texts
from dtc.scan.days import Scan


def catalogue(scan: Scan) -> pd.DataFrame:
    """Rounded as in the file. Times are text, which can hold a leap second."""
    table = described(scan, scan.best)
    table.insert(0, "rank", np.arange(1, len(table) + 1))
    if len(scan.probes) > 1:
        delays = [{scan.probe_of[i]: delay for i, delay in event} for event in scan.events]
        table["seen_by"] = np.array([", ".join(sorted(seen)) for seen in delays], str)
        for probe in scan.probes:
            table[f"delay_{probe}_s"] = np.round([seen.get(probe, np.nan) for seen in delays], 3)
    return table


def described(scan: Scan, indices: np.ndarray) -> pd.DataFrame:
    """What was measured of these `scan.candidates`."""
    found, titles = scan.candidates[indices], scan.titles
    reach = (found["duration"] / 2 * SECOND).astype(np.int64)
    distances = [magnetopause_distance(position) for position in found["position"]]
    return pd.DataFrame(
        {
            "time_utc": utc_texts(found["time"]),
            "duration_s": found["duration"].round(1),
            "peak_to_peak_nt": found["peak_to_peak"].round(1),
            # In words, since a spreadsheet takes +/- for a formula.
            "polarity": np.where(found["rising"], "negative-positive", "positive-negative"),
            "score": found["score"].round(2),
            **{f"{x}_gsm_re": found["position"][:, i].round(2) for i, x in enumerate("xyz")},
            "probe": np.array([titles[probe] for probe in scan.probe_of[indices]], str),
            "start_utc": utc_texts(found["time"] - reach),
            "end_utc": utc_texts(found["time"] + reach),
            "b_rise_nt": found["rise"].round(1),
            "core_field_nt": found["core"].round(1),
            **{f"mva_{x}": found["axis"][:, i].round(3) for i, x in enumerate("xyz")},
            "mva_ratio": found["ratio"].round(1),
            "magnetopause_distance_re": np.round(distances, 2),
            "chance_per_hour": np.array([float(f"{rate:.2g}") for rate in found["chance"]]),
            "near_edge": found["near_edge"],
        }
    )
