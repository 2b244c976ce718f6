"""Loopback stand-ins for Zenodo, the UCR archive's site, the SDC and SPDF, with switchable faults.

with Servers() as servers:
    servers.add_ucr("BeetleFly", *toy_splits())
    servers.fail("zenodo", "429", times=1)
    fetch_ucr.run(..., sources=servers.sources)
    assert servers.downloads() == [...]
"""

import csv
import hashlib
import io
import json
import re
import socket
import threading
import zipfile
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import datetime
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import parse_qsl, urlsplit

import numpy as np

RECORDS = Path(__file__).parents[1] / "workflow" / "resources" / "ucr_records.tsv"
SERVICES = ("zenodo", "ucr_fallback", "sdc", "spdf")
ERROR_PAGE = b"<!DOCTYPE html><html><body>Down for maintenance</body></html>"


def toy_splits(count=12, length=32, seed=0):
    """TRAIN and TEST as .ts text: noisy sines of two frequencies, `count` series in each."""
    rng = np.random.default_rng(seed)

    def split():
        lines = ["@problemName Toy", "@univariate true", "@classLabel true 1 2", "@data"]
        for label in np.arange(count) % 2 + 1:
            values = np.sin(np.arange(length) * 0.3 * label) + rng.normal(0, 0.1, length)
            lines.append(",".join(f"{value:.4f}" for value in values) + f":{label}")
        return "\n".join(lines) + "\n"

    return split(), split()


def zipped(members):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return buffer.getvalue()


@contextmanager
def dead_sources(silent=False):
    """Sources on loopback ports of our own that refuse connections, or accept and never answer."""
    sockets = {service: socket.socket() for service in SERVICES}
    try:
        for own in sockets.values():
            own.bind(("127.0.0.1", 0))
            if silent:
                own.listen()
        yield {name: f"http://127.0.0.1:{own.getsockname()[1]}" for name, own in sockets.items()}
    finally:
        for own in sockets.values():
            own.close()


@dataclass(frozen=True)
class Request:
    service: str
    path: str
    user_agent: str


@dataclass
class _Fault:
    service: str
    kind: str
    times: float
    match: str
    retry_after: str


class Servers:
    """One port per service. `sources` points the workflow at them, with short waits."""

    def __init__(self):
        self.requests = []
        self.ucr = {}  # file name: bytes, for the .ts files and the zips
        self.cdfs = {}
        self.stalled = threading.Event()  # set once a "stall" has sent half of its body
        self._released = threading.Event()
        self._faults = []
        self._servers = {}
        with RECORDS.open() as file:
            self._names = {record: name for name, record in csv.reader(file, delimiter="\t")}

    def __enter__(self):
        for service in SERVICES:
            server = self._servers[service] = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
            server.owner, server.service = self, service
            threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._released.set()
        for server in self._servers.values():
            server.shutdown()
            server.server_close()

    @property
    def sources(self):
        urls = {name: f"http://127.0.0.1:{s.server_port}" for name, s in self._servers.items()}
        return urls | {"backoff": 0.001}

    def add_ucr(self, name, train, test):
        """Serve a set, given as .ts text. Zenodo has it only if the table of records lists it."""
        files = {f"{name}_TRAIN.ts": train.encode(), f"{name}_TEST.ts": test.encode()}
        self.ucr |= files | {f"{name}.zip": zipped(files | {f"{name}.txt": "A description."})}

    def add_cdf(self, *paths):
        self.cdfs |= {Path(path).name: Path(path).read_bytes() for path in paths}

    def fail(self, service, kind, times=float("inf"), match="", retry_after="0"):
        """Spoil the next `times` replies of `service` to requests that contain `match`.

        `kind` is a status such as "429" or "204", or: "html" (an error page with status 200),
        "empty list", "cut" (half of the promised bytes), "short" (half, and only half promised),
        "corrupt" (one byte changed), "stall" (half, then silence), "silent", "hang up".
        """
        self._faults.append(_Fault(service, kind, times, match, retry_after))

    def heal(self):
        self._faults.clear()

    def downloads(self):
        """The name of each data file asked for, in order."""
        found = (re.search(r"[\w.-]+\.(ts|zip|cdf)\b", request.path) for request in self.requests)
        return [match[0] for match in found if match]

    def _next_fault(self, service, path):
        for fault in self._faults:
            if fault.service == service and fault.match in path and fault.times > 0:
                fault.times -= 1
                return fault
        return None

    def _zenodo(self, path, query):
        found = re.fullmatch(r"(?:/api)?/records/(\d+)(?:/files/([^/]+)(?:/content)?)?", path)
        name = found and self._names.get(found[1])
        files = {key: body for key, body in self.ucr.items() if key.startswith(f"{name}_T")}
        if not files or found[2]:
            return found and files.get(found[2])
        listed = [
            {"key": key, "size": len(body), "checksum": f"md5:{hashlib.md5(body).hexdigest()}"}
            for key, body in files.items()
        ]
        return json.dumps({"files": listed}).encode()

    def _ucr_fallback(self, path, query):
        return self.ucr.get(path[1:], ERROR_PAGE)  # the real site has sent no 404 for a bad name

    def _sdc(self, path, query):
        if path == "/download/science":
            return self.cdfs.get(query["file"])
        if path != "/file_info/science":
            return None
        product = "{sc_id}_{instrument_id}_{data_rate_mode}_{data_level}_".format(**query)
        low, high = (
            query[key].replace("-", "").ljust(14, "0") for key in ("start_date", "end_date")
        )
        listed = [
            {
                "file_name": name,
                "file_size": len(body),
                "timetag": datetime.strptime(stamp, "%Y%m%d%H%M%S").isoformat(),
            }
            for name, body in self.cdfs.items()
            if name.startswith(product)
            and low <= (stamp := name.split("_")[4].ljust(14, "0")) < high
        ]
        return json.dumps({"files": listed}).encode()

    def _spdf(self, path, query):
        found = re.fullmatch(r"/(mms\d)/fgm/(\w+)/l2/(\d{4})/(\d\d)/(.*)", path)
        if not found:
            return None
        prefix = "{}_fgm_{}_l2_{}{}".format(*found.groups())
        files = {name: body for name, body in self.cdfs.items() if name.startswith(prefix)}
        if not files or found[5]:
            return files.get(found[5])
        links = "".join(f'<a href="{name}">{name[:20]}..&gt;</a>\n' for name in files)
        return f"<html><title>Index of {path}</title>{links}</html>".encode()


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        owner, service = self.server.owner, self.server.service
        owner.requests.append(Request(service, self.path, self.headers.get("User-Agent", "")))
        url = urlsplit(self.path)
        body = getattr(owner, f"_{service}")(url.path, dict(parse_qsl(url.query)))
        with suppress(ConnectionError):  # the client gave up, or was killed
            if fault := owner._next_fault(service, self.path):
                self._spoil(fault, body or b"", owner)
            else:
                self._send(404 if body is None else 200, body or b"")

    def _spoil(self, fault, body, owner):
        half = len(body) // 2
        if fault.kind.isdigit():
            page = b"" if fault.kind == "204" else ERROR_PAGE
            self._send(int(fault.kind), page, {"Retry-After": fault.retry_after})
        elif fault.kind in ("cut", "stall"):
            self._send(200, body[:half], {"Content-Length": len(body)})
        elif fault.kind not in ("silent", "hang up"):
            spoilt = {
                "html": ERROR_PAGE,
                "empty list": b'{"files": []}',
                "short": body[:half],
                "corrupt": body[:half] + bytes(b ^ 1 for b in body[half:][:1]) + body[half + 1 :],
            }
            self._send(200, spoilt[fault.kind])
        if fault.kind == "stall":
            owner.stalled.set()
        if fault.kind in ("stall", "silent"):
            owner._released.wait()

    def _send(self, status, body, headers=None):
        self.send_response(status)
        for key, value in ({"Content-Length": len(body)} | (headers or {})).items():
            self.send_header(key, str(value))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass
