"""What the name of a column suggests about it, in any letter case."""

import re
from functools import lru_cache
from typing import NamedTuple

_THING = (
    "series|ts|unique|item|sample|case|instance|subject|patient|participant|sensor|station|device"
    "|meter|store|user|customer|unit|trial|run|record|entity|ticker|symbol|site|stock|product"
)
_MONTH = (
    "(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)(uary|ruary|ch|il|e|y|ust|t|o?t?e?m?ber)?"
)
WEEKDAY = "(mon|tue|wed|thu|fri|sat|sun)(s|nes|rs|ur)?(day)?"
# The parts of a date, coarse to fine: their other names, and their greatest values.
CALENDAR = {
    "year": ("yr|yyyy", 9999),
    "quarter": ("qtr", 4),
    "month": ("mnth|mon|mo", 12),
    "week": ("wk", 53),
    "day": ("dy|doy|day_?of_?(year|month)", 366),
    "hour": ("hr|hh|hour_?of_?day", 24),
    "minute": ("min", 59),
    "second": ("sec", 60),
}
_STEP_WORDS = {*CALENDAR, "date", "time", "h", "hr", "min", "step", "timestep", "wk"}

# Role, whether the name settles it whatever the column holds, pattern. The first match wins.
_HINTS = (
    ("index", True, r"|unnamed(_\d+)+|(index_)?level_0"),
    (None, False, r".*\d.*"),
    ("index", True, r"weekday|day_?of_?week"),
    ("label", True, r"(.*_)?labels?|(true_)?class(es)?(_?(id|name|label|val))?|(ground_?)?truth"),
    ("label", False, r"y|y_true|target|anomaly|(category|group|cluster|type)(_?(id|name))?"),
    ("time", True, r"date|ds|date_?time|time(_?(stamp|step|point|id|idx|index))?(_(m?s|sec|utc))?"),
    ("time", False, rf"t|t_m?s|step|tick|frame|cycle|epoch|period|({'|'.join(CALENDAR)})s?"),
    ("time", False, r".*_(time|date|timestamp)|(time|date|timestamp|epoch)_.*|(.*_)?elapsed(_.*)?"),
    ("channel", False, r"(channel|variable|dim|dimension|feature|metric)(_?(id|name))?"),
    ("id", True, rf"(.*_)?(id|ids|uid|uuid)|id_.*|({_THING})_?(id|name|no|number|key|code)"),
    ("id", False, rf"{_THING}|name|key|code"),
    ("index", False, r"index|idx|row|no|nr|season"),
)

_TIME_OF_DAY = r"\d+:\d\d(:\d\d([.,]\d+)?(\.\d{3})*)?( ?[ap]\.?m\.?)?( ?([a-z]{2,3}t|utc|z))?"
DATE = re.compile(
    r"\d{4}[-/]\d\d?([-/]\d\d?)?([T ].*|/\d\d:.*)?|\d\d?[-/.]\d\d?[-/.]\d{2,4}([T ,].*)?"
    r"|(19|20)\d\d(-[0-3]\d\d[T ]\d\d:|[01]\d[0-3]\d[T_ ]\d\d:?\d\d).*"
    rf"|(\d+ days?,? )?{_TIME_OF_DAY}"
    rf"|({WEEKDAY},? )?(\d\d?[-. ]+)?{_MONTH}[-., ]+\d[\d, ]*(:.*|[ap]m)?"
    r"|\d{4}\.\d\d\.\d\d.*|\d{4}[- ]?[QWM]\d\d?|\d\d?/\d{4}|\d\d? ?[ap]m",
    re.IGNORECASE,
)
# Such as "sales_2020_01", "Q3 2020" or "Jan_2020".
DATE_WITHIN = re.compile(
    rf"(?<!\d)((19|20)\d\d(([-_./]|[-_ ]?[qwm])\d\d?){{1,2}}|(19|20)\d\d[-_ ]{_MONTH}"
    rf"|(?<![a-z])(q[1-4]|{_MONTH}|\d\d?[-_./]\d\d?)[-_./ ]?(19|20)\d\d)(?!\d)",
    re.IGNORECASE,
)
_COUNTERS = re.compile(rf"\d+(e_?\d+)?|(?<![a-z])({_MONTH}|{WEEKDAY})(?![a-z])")


class Hint(NamedTuple):
    role: str | None
    certain: bool


NO_HINT = Hint(None, False)


@lru_cache(2**18)
def plain(name: str) -> str:
    """Lower-case words joined by "_", without a unit in brackets."""
    return "_".join(re.findall(r"[^\W_]+", re.sub(r"(?<=[\w ])[(\[].*", "", name.lower())))


@lru_cache(2**18)
def hint(name: str) -> Hint:
    key = plain(name)
    found = (Hint(role, certain) for role, certain, form in _HINTS if re.fullmatch(form, key))
    return next(found, NO_HINT)


def calendar_part(name: str) -> str | None:
    """The key in `CALENDAR` for a name such as "Hour" or "hr"."""
    key = plain(name)
    return next(
        (k for k, (other, _) in CALENDAR.items() if re.fullmatch(f"{k}|{other}", key)), None
    )


@lru_cache(2**18)
def stem(name: str) -> str | None:
    """What the names of a numbered run share: "bn" for "bn_07", "" for "7" or a date."""
    if DATE.fullmatch(name):
        return ""
    key, numbers = _COUNTERS.subn("", plain(name))
    return key.replace("_", "") if numbers else None


def around_date(name: str) -> list[str]:
    """What comes before the date within a name, the date, and what follows it."""
    found = DATE_WITHIN.search(name)
    return list(name.partition(found[0])) if found else [name]


def in_order(name: str) -> list[str]:
    """A key that sorts "ch2" before "ch10"."""
    return [part.zfill(20) if part.isdigit() else part for part in re.split(r"(\d+)", name.lower())]


def is_moment(name: str) -> bool:
    """Such as "2020-01", "13:30", "March" or "hour_7"; a bare number could be anything."""
    if stem(name) == "":
        return not re.fullmatch(r"[-+.,\de]+", name.lower())
    return stem(name) in _STEP_WORDS


def is_series(name: str) -> bool:
    """Such as "Paris" or "sensor_7"."""
    return stem(name) is None or bool(re.fullmatch(_THING.replace("|sample", ""), stem(name) or ""))


def is_placeholder(name: str) -> bool:
    """A name that a program made up for a column that had none."""
    return bool(re.fullmatch(r"(v|x|c|col|column|var|att)?_?\d{1,3}", plain(name)))
