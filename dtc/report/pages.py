"""Self-contained HTML pages. plotly.js and the data travel inside, so that they open offline.

A page with charts extends charts.html, and its script uses the helpers of charts.js.
"""

import base64
import json
import zlib
from importlib.metadata import distribution
from pathlib import Path
from typing import Any

import numpy as np
from jinja2 import Environment, FileSystemLoader, StrictUndefined

from dtc.files import write_text
from dtc.report import wording
from dtc.report.palette import cluster_colour

TEMPLATES = Path(__file__).with_name("templates")
PAGE_BYTES = 9_500_000
DATA_BYTES = 7_000_000  # that a page's data may take once `packed`, for the page to be under 10 MB
# What JavaScript lacks, and what stands in for it.
KINDS = {"int64": "float64", "uint64": "float64", "bool": "uint8", "float16": "float32"}


def write_page(template: str | Path, path: Path, **context: Any) -> None:
    """`template` is the name of one of ours, or the path of one that may extend them.

    Everything in `context` is escaped.
    """
    source = TEMPLATES / template
    loader = FileSystemLoader([source.parent, TEMPLATES])
    environment = Environment(loader=loader, autoescape=True, undefined=StrictUndefined)
    environment.trim_blocks = environment.lstrip_blocks = True
    environment.globals.update(wording=wording, colour=cluster_colour)
    write_text(path, environment.get_template(source.name).render(context))


def write_chart_page(template: str, path: Path, data: dict[str, Any], **context: Any) -> None:
    """`data` reaches the page's script and its template, and `context` the template alone."""
    # Read from the plotly package's folder, since importing it would take longer than the page.
    script = distribution("plotly").locate_file("plotly/package_data/plotly.min.js")
    library, payload = Path(str(script)).read_text("utf-8"), packed(data)
    # Compressing the library takes a tenth of a second, which only a large page has to spend.
    tight = len(library) + len(payload) > PAGE_BYTES
    library = _deflated(library.encode()) if tight else library
    context |= {"data": data, "key": zlib.crc32(payload.encode())}  # to store a reader's entries by
    write_page(template, path, library=library, tight=tight, payload=payload, **context)


def packed(data: Any) -> str:
    """JSON that can stand inside a script element. Arrays in it are compressed."""
    text = json.dumps(data, default=_encoded, separators=(",", ":"), allow_nan=False)
    return text.replace("<", "\\u003c")


def _encoded(array: np.ndarray | np.generic) -> Any:
    """The form that `unpack` in charts.js reads."""
    if isinstance(array, np.generic):
        return array.item()
    if array.dtype.kind == "M":  # as text, because plotly.js would put numbers in the local zone
        return _encoded(np.datetime_as_string(array, "us"))
    if array.dtype.kind in "UO":
        kind, content = "text", json.dumps(array.tolist(), separators=(",", ":")).encode()
    else:
        kind = KINDS.get(array.dtype.name, array.dtype.name)
        content = array.astype(np.dtype(kind).newbyteorder("<")).tobytes()
    return {"arrayOf": kind.capitalize(), "shape": array.shape, "deflated": _deflated(content)}


def _deflated(content: bytes) -> str:
    return base64.b64encode(zlib.compress(content, 1)).decode()
