"""Pages with interactive charts. plotly.js and the data travel inside, so that they open offline.

A template extends charts.html, and its script uses the helpers of charts.js.
"""

import base64
import json
import zlib
from importlib.metadata import distribution
from pathlib import Path
from typing import Any

import numpy as np
from markupsafe import Markup

from dtc.report.pages import write_page

PAGE_BYTES = 9_500_000
# What a page's data may take once `packed`, if the page is to stay under 10 MB.
DATA_BYTES = 7_000_000


def write_chart_page(template: str, path: Path, data: dict[str, Any], **context: Any) -> None:
    """`data` reaches the page's script, and `context` its template."""
    # Read from the plotly package's folder, since importing it would take longer than the page.
    script = distribution("plotly").locate_file("plotly/package_data/plotly.min.js")
    library, payload = Path(str(script)).read_text("utf-8"), packed(data)
    # Compressing the library takes a tenth of a second, which only a large page has to spend.
    tight = len(library) + len(payload) > PAGE_BYTES
    write_page(
        template,
        path,
        library=Markup(_deflated(library.encode()) if tight else library),
        library_is_deflated=tight,
        payload=Markup(payload),
        **context,
    )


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
        lacking = {"int64": "float64", "uint64": "float64", "bool": "uint8", "float16": "float32"}
        kind = lacking.get(array.dtype.name, array.dtype.name)  # in JavaScript
        content = array.astype(np.dtype(kind).newbyteorder("<")).tobytes()
    return {"arrayOf": kind, "shape": array.shape, "deflated": _deflated(content)}


def _deflated(content: bytes) -> str:
    return base64.b64encode(zlib.compress(content, 1)).decode()
