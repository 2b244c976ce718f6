"""Single times as text, and as TT2000: nanoseconds since J2000, the clock of MMS files."""

from dtc.data.space.tt2000 import from_datetime64, utc_texts
from dtc.errors import InputError


def parse_utc(text: str) -> int:
    """A date and time in any usual spelling; UTC unless it names a zone."""
    from dtc.data.times import parse_times  # it loads pandas, which planning a workflow need not

    (time,) = parse_times([text], instants=True).values
    if not 1972 <= time.astype("M8[Y]").astype(int) + 1970 <= 2200:
        raise InputError(f"cannot read {text!r} as a time from the years 1972 to 2200")
    return int(from_datetime64(time))


def format_utc(tt2000: int) -> str:
    """ISO 8601, cut to the millisecond, such as 2016-12-31T23:59:60.500Z."""
    return str(utc_texts(tt2000)[0])
