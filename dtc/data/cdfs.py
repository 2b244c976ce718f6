"""Magnetometer CDFs and folders of them, sorted by spacecraft."""

import logging
import re
import warnings
from collections import defaultdict
from collections.abc import Sequence
from functools import partial
from itertools import pairwise
from pathlib import Path

import numpy as np

from dtc.data.dataset import Dataset, listed, numbered
from dtc.data.mms.names import files_in, is_cdf, newest, parse_name
from dtc.data.probe import AS_IT_IS, NoNormal, Part, Probe
from dtc.data.space import vectors as v
from dtc.data.space.istp import choose_from, field_names, read_cdf
from dtc.data.space.segments import cadence
from dtc.data.space.tt2000 import from_datetime64, to_datetime64
from dtc.data.tables.layout import Layout
from dtc.errors import InputError

INFER = Layout()

_log = logging.getLogger(__name__)


def read_cdfs(paths: list[Path], layout: Layout) -> Dataset:
    """One spacecraft's field as a recording, with nothing put into its gaps.

    Its channels are B_L, B_M, B_N and |B|. Where no position gives the boundary normal, they are
    the field's own B_x, B_y and B_z.
    """
    probe, axes = one_probe(paths, layout), "LMN"
    try:
        segments = probe.segments(None, None)
    except NoNormal:
        probe.normal, axes = AS_IT_IS, "xyz"
        segments = probe.segments(None, None)
    if not segments:
        raise InputError(f"{paths[0]}: holds no valid sample of the field")
    time = np.concatenate([segment.time for segment in segments])
    field = np.concatenate([segment.b_lmn for segment in segments])
    how = ", in boundary-normal coordinates" * (axes == "LMN")
    return Dataset(
        np.vstack([field.T, np.linalg.norm(field, axis=1)])[None],
        numbered(1),
        title=paths[0].name + " (simulated)" * segments[0].simulated,
        description=f"the magnetic field {probe.used[0].field}{how}",
        step_seconds=cadence(time),
        unit=v.FIELD,
        channels=(*(f"B_{axis}" for axis in axes), "|B|"),
        times=to_datetime64(time),
        zone="UTC",
        source=str(paths[0]),
    )


def one_probe(paths: list[Path], layout: Layout = INFER) -> Probe:
    probes = cdf_probes(paths, layout) if paths else [Probe("", [])]
    if len(probes) > 1:
        names = ", ".join(probe.name for probe in probes)
        raise InputError(f"the files mix the probes {names}: read one at a time")
    return probes[0]


def cdf_probes(paths: Sequence[Path], layout: Layout = INFER) -> list[Probe]:
    """The spacecraft whose field the files hold. Files that are of no use are named in a warning.

    The layout's `value_columns` choose among several variables of the field.
    """
    wanted = re.findall(r"\w[^\s,'\"\])]*", str(layout.value_columns or "").lower())
    inside = [file for path in paths if path.is_dir() for file in files_in(path)]
    cdfs = [*filter(is_cdf, inside), *(path for path in paths if not path.is_dir())]
    parts: dict[str, list[Part]] = defaultdict(list)
    products: dict[str, list[tuple[int, int, str]]] = {}  # of the probes that have a field
    # The name of an MMS file tells enough, so thousands can be sorted without opening one.
    spans = [(p, name.probe, name.start, name.latest_end) for name, p in newest(cdfs).items()]
    products |= {probe: [] for _, probe, _, _ in spans}
    # Of two versions of one file, the later comes first, and so counts.
    for path in sorted({path for path in cdfs if not parse_name(path)}, reverse=True):
        for one in [one for one in read_cdf(path, wanted) if one.values.size][:1]:
            start, end = from_datetime64(np.asarray(one.times)[[0, -1]]).tolist()
            spans.append((path, probe := str(one.ids[0]), start, end + 1))
            if one.unit == v.FIELD:
                products.setdefault(probe, []).append((start, end, one.description))
    if not products:
        raise _no_field(cdfs or list(paths), wanted)
    for path, probe, start, end in spans:
        parts[probe].append(Part(str(path), start, end, partial(_read, path, wanted)))
    useful = {path for path, probe, _, _ in spans if probe in products}
    if unused := [path.name for path in sorted({*inside, *cdfs} - useful)]:
        warnings.warn(f"passed over {len(unused):,} file(s): {listed(unused, 8)}", stacklevel=2)
    for own in products.values():
        _refuse_rivals(own)
    return [Probe(name, parts[name]) for name in sorted(products)]


def _read(path: Path, wanted: list[str]) -> list[Dataset]:
    found = read_cdf(path, wanted)
    if parse_name(path) and not any(one.unit == v.FIELD for one in found) and field_names(path):
        raise _no_field([path], wanted)
    if not all(one.values.size for one in found if one.unit == v.FIELD):
        _log.warning("%s holds no valid sample: only fill values or flagged data", path.name)
    return found


def _no_field(paths: list[Path], wanted: list[str]) -> InputError:
    names = sorted({name for path in paths[:20] if path.is_file() for name in field_names(path)})
    if names and wanted and not any(word in name.lower() for word in wanted for name in names):
        return InputError(f"{paths[0]}: has no {', '.join(wanted)}; {choose_from(names)}")
    cause = "it has only fill values" if names else "no CDF variable has records of a vector in nT"
    return InputError(f"{paths[0]}: holds no magnetic field: {cause}")


def _refuse_rivals(spans: list[tuple[int, int, str]]) -> None:
    """Two products of the same time, such as Cluster's SPIN and FULL, are not mixed unasked."""
    for (_, end, one), (start, _, other) in pairwise(sorted(spans)):
        if start < end and one.replace("brst", "srvy") != other.replace("brst", "srvy"):
            raise InputError(f"two products overlap in time, and {choose_from([one, other])}")
