"""One recording, from whatever the reader takes or from MMS magnetometer files."""

from typing import Any

from dtc.data.dataset import Dataset
from dtc.data.mms.names import holds_cdfs
from dtc.data.tables.folders import paths_in
from dtc.data.tables.layout import Layout
from dtc.data.tables.read import INFER, read_recording


def read_source(source: Any, layout: Layout = INFER, channels: tuple[str, ...] = ()) -> Dataset:
    """On its own times, with nothing put into its gaps. `channels` are those of a model."""
    if holds_cdfs(paths := paths_in(source)):
        from dtc.data.cdfs import read_cdfs

        field = read_cdfs(paths, layout)
        return read_recording(field, channels=channels).noting(field.description)
    return read_recording(source, layout, even=False, channels=channels)
