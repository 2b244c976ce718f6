"""Any mission's CDFs, and the frames of fields and positions."""

import numpy as np
import pandas as pd
import pytest
from cdflib import CDF, cdfepoch
from cdflib.cdfwrite import CDF as Writer

from dtc import InputError, Layout, find_events
from dtc.data.mms.simulate import write_cdf
from dtc.data.mms.times import parse_utc
from dtc.data.space.columns import find_vectors
from dtc.data.space.frames import to_gsm
from dtc.data.space.istp import read_cdf
from dtc.data.tables.read import read_recording
from tests import ropes

SECONDS = np.arange(0, 600, 0.25)
UNIX = pd.Timestamp("2008-06-15T10:00Z").timestamp() + SECONDS
TT2000 = parse_utc("2008-06-15T10:00") + (SECONDS * 1e9).astype(np.int64)
EPOCH = cdfepoch.compute_epoch([2008, 6, 15, 10, 0, 0, 0]) + 1000 * SECONDS
# A simulated rope at 10:05, at a position where L, M and N are far from the axes of either frame.
POSITION = np.tile([40_000.0, 50_000, 30_000], (len(SECONDS), 1))
NOISE = np.random.default_rng(0).normal(0, 0.3, (len(SECONDS), 3))
FIELD = (ropes.AMBIENT + ropes.rope(SECONDS, 300, 20) + NOISE)[:, ::-1] * [1, -1, 1]


def in_gse(gsm):
    """The inverse of a turn about X is the same turn, seen in a mirror."""
    return to_gsm(TT2000, gsm * [1, -1, 1], "GSE") * [1, -1, 1]


def write(path, variables, **about):
    """`variables` gives each name its CDF type, its values and its attributes."""
    with Writer(path) as cdf:
        cdf.write_globalattrs({key: {0: value} for key, value in about.items()})
        for name, (kind, values, attributes) in variables.items():
            sizes = list(np.shape(values)[1:])
            shape = {"Num_Elements": 1, "Rec_Vary": True, "Dim_Sizes": sizes}
            specification = {"Variable": name, "Data_Type": getattr(Writer, kind)} | shape
            cdf.write_var(specification, attributes, values if len(values) else None)
    return path


def cluster(folder, product="FULL", field=FIELD, frame="GSE>Geocentric Solar Ecliptic", **more):
    name = f"C3_CP_FGM_{product}"
    shared = {"DEPEND_0": f"time_tags__{name}", "COORDINATE_SYSTEM": frame}
    variables = {
        f"time_tags__{name}": ("CDF_EPOCH", EPOCH, {}),
        f"B_vec__{name}": ("CDF_FLOAT", in_gse(field), shared | {"UNITS": "nT"} | more),
        f"sc_pos__{name}": ("CDF_FLOAT", in_gse(POSITION), shared | {"UNITS": "km"}),
        f"sc_v__{name}": ("CDF_FLOAT", POSITION / 1e4, shared | {"UNITS": "km/s"}),
    }
    return write(folder / f"{name}__20080615.cdf", variables, LOGICAL_FILE_ID=f"{name}__20080615")


def themis(folder):
    """As the mission writes them: Unix times, an empty DEPEND_0, and the position apart."""

    def timed(prefix, times, vectors):
        said = {"DEPEND_0": f"{prefix}_epoch", "DEPEND_TIME": f"{prefix}_time"}
        return {
            f"{prefix}_epoch": ("CDF_EPOCH", [], {}),
            f"{prefix}_time": ("CDF_DOUBLE", times, {}),
            **{name: ("CDF_FLOAT", x, said | {"UNITS": unit}) for name, x, unit in vectors},
        }

    field = {}
    for mode, rows in ("fgs", slice(None, None, 12)), ("fgl", slice(None)), ("fgh", slice(0)):
        frames = {"dsl": -FIELD, "gse": in_gse(FIELD), "gsm": FIELD}
        vectors = [(f"thc_{mode}_{f}", b[rows], f"nT {f.upper()}") for f, b in frames.items()]
        field |= timed(f"thc_{mode}", UNIX[rows], vectors)
    orbit = [("thc_pos", -POSITION[::240], "km"), ("thc_pos_gsm", POSITION[::240], "km")]
    state = timed("thc_state", UNIX[::240], orbit)
    return [
        write(folder / "thc_l2_fgm_20080615_v01.cdf", field, Logical_source="thc_l2_fgm"),
        write(folder / "thc_l1_state_20080615.cdf", state, Logical_source="thc_l1_state"),
    ]


@pytest.fixture(scope="module")
def expected():
    table = find_events(UNIX, FIELD, position=POSITION)
    assert len(table) == 1
    return table


def assert_alike(table, expected):
    assert list(table.time_utc) == list(expected.time_utc)
    numbers = expected.select_dtypes("number").drop(columns=["mva_ratio", "chance_per_hour"])
    pd.testing.assert_frame_equal(table[numbers.columns], numbers, atol=0.11)


def test_a_cluster_file_in_gse_gives_what_gsm_gives(tmp_path, expected):
    result = find_events(cluster(tmp_path), as_result=True)
    assert_alike(result.table, expected)
    assert result.summary[0].startswith(
        "c3: field B_vec__C3_CP_FGM_FULL (GSE); position sc_pos__C3_CP_FGM_FULL (GSE); normal from"
    )


def test_themis_needs_a_choice_of_field_and_its_state_file(tmp_path, expected):
    field, state = themis(tmp_path)
    with pytest.raises(InputError, match=r"may be thc_fgs_gsm or thc_fgl_gsm: choose one.*'fgs'"):
        find_events(tmp_path)
    for name in ("fgl", "THC_FGL_GSE"):
        assert_alike(find_events([state, field], layout=Layout(value_columns=name)), expected)
    with pytest.raises(InputError, match=r"no position .* THEMIS state file"):
        find_events(field, layout=Layout(value_columns="fgl"))
    with pytest.raises(InputError, match=r"has no bx; the field may be .*thc_fgs_gsm"):
        find_events(field, layout=Layout(value_columns="bx"))
    alone = read_recording(field, Layout(value_columns="fgs"))
    assert alone.channels == ("B_x", "B_y", "B_z", "|B|")
    np.testing.assert_allclose(alone.values[0, :3].T, FIELD[::12], atol=1e-5)


@pytest.mark.parametrize("frame", ["ISR2>near GSE", "MSO", " "])
def test_an_unknown_frame_needs_a_normal_and_gives_no_position(tmp_path, frame):
    path = cluster(tmp_path, frame=frame)
    with pytest.raises(InputError, match=r"not both in GSE or GSM: .*--normal"):
        find_events(path)
    assert find_events(path, normal=(1, 0, 0)).x_gsm_re.isna().tolist() == [True]


def test_limits_left_as_text_and_a_frame_left_as_a_code_are_ignored(tmp_path):
    said = {"DEPEND_0": "Epoch", "UNITS": "nT", "VALIDMAX": " ", "COORDINATE_SYSTEM": "2"}
    variables = {"Epoch": ("CDF_EPOCH", EPOCH, {}), "b_gsm": ("CDF_FLOAT", FIELD, said)}
    (found,) = read_cdf(write(tmp_path / "b.cdf", variables))
    assert (found.values.shape[2], found.channels[0]) == (len(FIELD), "x GSM")


def test_a_file_of_fill_values_is_called_so(tmp_path):
    with pytest.raises(InputError, match="it has only fill values"):
        find_events(cluster(tmp_path, field=np.full_like(FIELD, -1e30)))


def test_two_products_of_one_time_are_named_and_other_files_too(tmp_path, expected):
    cluster(tmp_path)
    cluster(tmp_path, "SPIN", field=-FIELD)
    write(tmp_path / "C3_CP_CIS.cdf", {"density": ("CDF_FLOAT", SECONDS, {"UNITS": "cm^-3"})})
    others = ["C3_CP_FGM_FULL.cdf.part", "mms1_dfg_srvy_ql_20161204_v1.0.0.cdf"]
    for name in others:
        (tmp_path / name).touch()
    with pytest.warns(UserWarning, match="passed over 3 file") as caught:
        assert_alike(find_events(tmp_path, layout=Layout(value_columns="FULL")), expected)
    assert all(name in str(caught[0].message) for name in [*others, "C3_CP_CIS.cdf"])
    with pytest.raises(InputError, match=r"FULL or B_vec__C3_CP_FGM_SPIN: choose .*'FULL'"):
        find_events(sorted(tmp_path.glob("C3_CP_FGM*.cdf")))


@pytest.mark.parametrize(
    ("kind", "times", "fills"),
    [
        ("CDF_TIME_TT2000", TT2000, [-(2**63), 1 - 2**63]),
        ("CDF_EPOCH", EPOCH, [-1e31, 0, -1e-31, 315569519999000.0]),
    ],
)
def test_fills_are_masked_and_units_converted(tmp_path, kind, times, fills):
    times, field = times.copy(), 1000 * FIELD
    times[: len(fills)], field[10, 0], field[11, 1], field[12, 2] = fills, 7, 9e4, -1e30
    limits = {"FILLVAL": [7, "CDF_FLOAT"], "VALIDMAX": [8e4, "CDF_FLOAT"]}
    said = {"DEPEND_0": "Epoch", "UNITS": "pT", "FRAME": "vector>gse_xyz"} | limits
    variables = {"Epoch": (kind, times, {}), "B": ("CDF_FLOAT", field, said)}
    (found,) = read_cdf(write(tmp_path / "wi_mfi.cdf", variables))
    kept = np.delete(np.arange(len(times)), [*range(len(fills)), 10, 11, 12])
    np.testing.assert_array_equal(found.times, pd.to_datetime(UNIX[kept], unit="s"))
    np.testing.assert_allclose(found.values[0].T, FIELD[kept], atol=1e-4)
    assert (found.ids[0], found.channels[0]) == ("wi", "x GSE")


def test_the_one_reader_gives_a_cdf_in_boundary_normal_coordinates(tmp_path):
    time = parse_utc("2016-12-31T23:59:58") + np.arange(80) * 62_500_000
    field = read_recording(write_cdf(tmp_path, time, np.outer(range(80), [1, 0, 0])))
    assert (field.channels, field.zone) == (("B_L", "B_M", "B_N", "|B|"), "UTC")
    np.testing.assert_allclose(field.values[0, 2], range(80), atol=1e-6)  # across a leap second
    assert field.times[-1] == np.datetime64("2017-01-01T00:00:01.9375")


def test_gse_turns_into_gsm_as_in_pyspedas():
    """The references are from pyspedas 2.2.2's cotrans."""
    references = [
        ("1985-03-21T05:00", (1.0, -0.3907, 0.9205)),
        ("2002-02-06T08:54", (1.0, -0.1437, 0.9896)),
        ("2015-09-02T17:00", (1.0, 0.3701, 0.929)),
        ("2026-12-01T23:30", (1.0, -0.0213, 0.9998)),
    ]
    for date, reference in references:
        turned = to_gsm(np.array([parse_utc(date)]), np.array([[1.0, 0, 1]]), "GSE")
        np.testing.assert_allclose(turned[0], reference, atol=2e-3)


def test_gse_turns_into_gsm_as_in_real_mms_files(shared):
    for path in sorted((shared / "mms" / "cdf").iterdir())[::4]:
        cdf = CDF(path)
        gse, gsm = (cdf.varget(f"mms1_fgm_r_{frame}_brst_l2")[:, :3] for frame in ("gse", "gsm"))
        np.testing.assert_allclose(to_gsm(cdf.varget("Epoch_state"), gse, "GSE"), gsm, atol=100)


@pytest.mark.parametrize(("day", "time"), [("20020206", "08:54:48"), ("20050225", "10:32:02")])
def test_real_ropes_with_a_change_of_range_are_among_the_first_three(shared, day, time):
    (path,) = (shared / "cluster_fgm").glob(f"*{day}*.cdf")
    first = find_events(path)[:3]
    near = (first.time_utc - pd.Timestamp(f"{day} {time}Z")).abs() < pd.Timedelta("1s")
    assert first.duration_s[near].tolist() == pytest.approx([48], abs=1)


@pytest.mark.parametrize(
    ("names", "field", "position"),
    [
        ("x y z", (0, ""), None),
        ("a b c", (0, ""), None),
        ("Bz By Bx flag", (2, ""), None),
        ("X Y Z Bx By Bz", (3, ""), (0, "")),
        ("BN BM BL bx by bz", (2, "LMN"), None),
        ("bx_gse by_gse bz_gse bx_gsm by_gsm bz_gsm", (3, "GSM"), None),
        ("BXGSE BYGSE BZGSE x_gse y_gse z_gse", (0, "GSE"), (3, "GSE")),
        ("vx vy vz b_x b_y b_z pos_x pos_y pos_z", (3, ""), (6, "")),
        ("bx by bz v_x_km_s v_y_km_s v_z_km_s", (0, ""), None),
        ("bx by bz X_GSM(km/s) Y_GSM(km/s) Z_GSM(km/s)", (0, ""), None),
        ("bx by bz X_MSO_km Y_MSO_km Z_MSO_km", (0, ""), (3, "MSO")),
        ("Bx_ISR2 By_ISR2 Bz_ISR2", (0, "ISR2"), None),
        ("thb_fgs_gsm_x thb_fgs_gsm_y thb_fgs_gsm_z rx ry rz", (0, "GSM"), (3, "")),
        (
            "fgm_r_gse_x fgm_r_gse_y fgm_r_gse_z fgm_gse_x fgm_gse_y fgm_gse_z",
            (3, "GSE"),
            (0, "GSE"),
        ),
        (" ".join(f"B{x}_(GSM)_(@_{x.lower()}_component_)_nT" for x in "XYZ"), (0, "GSM"), None),
    ],
)
def test_the_columns_and_their_frames_are_told_by_their_names(names, field, position):
    found = find_vectors(tuple(names.split()), np.ones((len(names.split()), 9)))
    assert [one and (one.columns[0], one.frame) for one in found] == [field, position]


def table(field, position):
    names = [f"{field}".format(x) for x in "xyz"] + [f"{position}".format(x) for x in "xyz"]
    values = np.hstack([FIELD, POSITION] if "gsm" in field else [in_gse(FIELD), in_gse(POSITION)])
    return pd.DataFrame(values, pd.to_datetime(UNIX, unit="s").rename("time"), names)


@pytest.mark.parametrize(
    ("field", "position"),
    [("B{}_ISR2", "{}_gse"), ("b{}", "{}_MSO_km"), ("b{}", "v_{}_km_s"), ("b{}_gse", "{}")],
)
def test_nothing_is_taken_for_gsm_that_may_not_be(field, position):
    with pytest.raises(InputError, match="--normal"):
        find_events(table(field, position))


@pytest.mark.parametrize("names", ["v_{}_km_s", "{}_MSO_km"])
def test_three_columns_of_something_else_are_no_field(names):
    with pytest.raises(InputError, match="expected the field's three components"):
        find_events(table("b{}", names).iloc[:, 3:], normal=(1, 0, 0))


def test_a_table_in_gse_is_known_by_its_names_or_by_the_frame_given(expected):
    assert_alike(find_events(table("B{}_GSE", "{}_GSE_km")), expected)
    assert_alike(find_events(table("b{}", "{}"), frame="gse"), expected)


def test_what_cdaweb_lists(tmp_path, expected):
    data = table("B{}_gsm", "{}_gsm")
    about = "#  ****  RECORD VARYING VARIABLES  ****\n#\n#  1. Epoch, in UTC\n" * 70
    names = [f"B{x}_GSM" for x in "XYZ"] + [f"{x}_GSM" for x in "XYZ"]
    parts, units = [f"(@_{x}_component_)" for x in "xyzxyz"], ["nT"] * 3 + ["km"] * 3
    header = [
        "EPOCH_yyyy-mm-ddThh:mm:ss.sssZ",
        *map("_".join, zip(names, parts, units, strict=True)),
    ]
    rows = data.to_csv(header=False, date_format="%Y-%m-%dT%H:%M:%S.%fZ")
    (tmp_path / "a.csv").write_text(f"{about}{','.join(header)}\n{rows}#\n# Generated by CDAWeb\n")
    lines = [("EPOCH", names), ("", parts), ("dd-mm-yyyy hh:mm:ss.ms", units)]
    lines += [(f"{t:%d-%m-%Y %H:%M:%S.%f}"[:-3], row.round(3)) for t, row in data.iterrows()]
    text = "".join(f"{head:23}{''.join(f'{c:>20}' for c in cells)}\n" for head, cells in lines)
    (tmp_path / "b.txt").write_text(f"{about}{text}#\n# Generated by CDAWeb\n")
    for name in ("a.csv", "b.txt"):
        assert_alike(find_events(tmp_path / name), expected)
