"""The options that settle how a file is read. Cheap to import: `dtc --help` lists them."""

from dataclasses import dataclass

from dtc.errors import InputError

LAYOUTS = ("wide", "columns", "long")

Column = str | int  # a name in any letter case, a number from 1, or "none"


@dataclass(frozen=True)
class Layout:
    """What the user says about a file. Whatever is left at None is inferred."""

    layout: str | None = None  # a row per series, a column per series, or a row per sample
    header: bool | None = None
    id_column: Column | None = None
    label_column: Column | None = None
    time_column: Column | None = None
    channel_column: Column | None = None  # long tables that name each value's channel
    value_columns: Column | None = None  # names, numbers and ranges: "x,y,z" or "3-98"
    decimal: str | None = None
    date_format: str | None = None  # as in strptime
    encoding: str = "utf-8-sig"

    def __post_init__(self) -> None:
        if self.layout not in (None, *LAYOUTS):
            raise InputError(f"unknown layout {self.layout!r}: choose from {', '.join(LAYOUTS)}")
        if self.decimal not in (None, ".", ","):
            raise InputError(f"the decimal mark is '.' or ',', not {self.decimal!r}")
        if self.header not in (None, True, False):
            raise InputError(f"header is true or false, not {self.header!r}")
        try:
            "1".encode(self.encoding)
        except LookupError as error:
            raise InputError(f"unknown encoding {self.encoding!r}") from error

    def column(self, role: str) -> Column | None:
        """The column given for "id", "label", "time" or "channel"; None also for "none"."""
        return None if self.refuses(role) else getattr(self, f"{role}_column")

    def refuses(self, role: str) -> bool:
        said = getattr(self, f"{role}_column")
        return isinstance(said, str) and said.lower() == "none"
