"""The one HTTP client: timeouts, retries, fallbacks, and a cache that takes only checked files."""

import io
import logging
import shutil
import tempfile
from collections import Counter
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from time import monotonic, sleep
from typing import IO, TypeVar
from urllib.parse import urlsplit

import requests
from urllib3.exceptions import InvalidHeader, ReadTimeoutError
from urllib3.util import Retry

from dtc.errors import DTCError
from dtc.files import atomic, write_text
from workflow.study.archives.folders import digest

# Zenodo refuses the stock agents of HTTP libraries.
USER_AGENT = "deep-temporal-clustering (Snakemake workflow for time-series clustering)"
MAX_LISTING_BYTES = 2**26
MAX_FILE_BYTES = 2**32
PATIENCE = 30  # the seconds that a failing source may take before the next one is asked

T = TypeVar("T")
_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Sources:
    """The `sources` setting. A source with no URL is not asked. Times are in seconds."""

    zenodo: str = ""
    ucr_fallback: str = ""
    sdc: str = ""
    spdf: str = ""
    retries: int = 3
    backoff: float = 1  # the first wait, which then doubles
    connect_timeout: float = 5
    read_timeout: float = 20  # limits a silence, not the whole transfer
    longest_wait: float = 300  # a source that asks for more in Retry-After is given up


class DownloadError(DTCError):
    """A source did not deliver."""


class NotFound(DownloadError):
    """A source says that it has no such thing."""


class _Setback(Exception):
    """One failed attempt that another might mend."""

    def __init__(self, reason: str, retry_after: float = 0) -> None:
        super().__init__(reason)
        self.retry_after = retry_after


class _Later(Exception):
    """A source that may still deliver, but only after a wait of this many seconds."""


class Client:
    """Asks for one thing at a time, and remembers the servers that are down.

    The `parse` and `check` functions that it is given raise ValueError on bad content.
    """

    def __init__(self, sources: Sources) -> None:
        self.sources = sources
        self._heard: set[str] = set()
        self._down: dict[str, str] = {}
        self._failures: Counter[str] = Counter()  # by URL, since it last answered

    def first_source(self, what: str, attempts: Mapping[str, Callable[[], T]]) -> T:
        """The result of the first named attempt that works, or one error with every cause.

        A source that needs a long wait goes to the back of the queue.
        """
        causes, waits = {}, dict.fromkeys(attempts, 0.0)
        while waits:
            source = min(waits, key=lambda name: waits[name])
            if wait := waits.pop(source):
                _log.info("waiting %.3g s to ask %s again", wait, source)
                sleep(wait)
                waits = {name: max(left - wait, 0) for name, left in waits.items()}
            try:
                return attempts[source]()
            except _Later as later:
                waits[source] = later.args[0]
            except DownloadError as error:
                causes[source] = f"{source}: {error}"
            _log.info("%s did not deliver %s", source, what)
        listed = "; ".join(causes[source] for source in attempts) or "sources gives no URL"
        raise DownloadError(
            f"cannot download {what}: {listed}. "
            "To work without these servers, put the files in a folder and add --config mirror=DIR"
        )

    def ask(self, url: str, parse: Callable[[bytes], T]) -> T:
        """A small reply, such as a listing, parsed."""

        def attempt() -> T:
            body = io.BytesIO()
            self._receive(url, body, MAX_LISTING_BYTES)
            return parse(body.getvalue())

        return self._retry(url, attempt)

    def download(
        self,
        url: str,
        path: Path,
        check: Callable[[Path], object],
        size: int | None = None,
        md5: str | None = None,
    ) -> Path:
        """Put a file in the cache at `path`, unless it is there. Nothing else is ever at `path`."""

        def attempt() -> None:
            # A file with no name leaves nothing behind if the job is killed in mid-transfer.
            with tempfile.TemporaryFile(dir=path.parent) as body:
                self._receive(url, body, MAX_FILE_BYTES, label=path.name)
                if not body.tell():
                    raise ValueError("the reply is empty")
                if size is not None and body.tell() != size:
                    raise ValueError(f"got {body.tell():,} bytes of a file listed with {size:,}")
                body.seek(0)
                with atomic(path) as partial:
                    with partial.open("wb") as file:
                        shutil.copyfileobj(body, file)
                    if md5 and digest(partial, "md5") != md5:
                        raise ValueError("the file does not match its published checksum")
                    check(partial)
                    write_text(f"{path}.sha256", digest(partial))

        if not is_cached(path):
            path.parent.mkdir(parents=True, exist_ok=True)
            self._retry(url, attempt)
        return path

    def _retry(self, url: str, attempt: Callable[[], T]) -> T:
        host, start = urlsplit(url).netloc, monotonic()
        if host in self._down:
            raise DownloadError(self._down[host])
        while True:
            try:
                result = attempt()
                del self._failures[url]
                return result
            except ValueError as error:
                setback = _Setback(str(error))
            except _Setback as error:
                setback = error
            wait = max(self.sources.backoff * 2 ** self._failures[url], setback.retry_after)
            self._failures[url] += 1
            if host not in self._heard and self._failures[url] > 1:
                # A host that has never answered is probably out of reach, so stop early.
                self._down[host] = f"{setback} ({host})"
                raise DownloadError(self._down[host])
            if setback.retry_after > self.sources.longest_wait:
                raise DownloadError(f"{setback}, asking for a wait of {wait:.0f} s ({host})")
            if self._failures[url] > self.sources.retries:
                del self._failures[url]
                raise DownloadError(f"{setback} ({host})")
            _log.info("%s: %s; it can be tried again in %.3g s", host, setback, wait)
            if monotonic() - start + wait > PATIENCE:
                raise _Later(wait)
            sleep(wait)

    def _receive(self, url: str, body: IO[bytes], limit: int, label: str = "") -> None:
        host = urlsplit(url).netloc
        timeout = self.sources.connect_timeout, self.sources.read_timeout
        headers = {"User-Agent": USER_AGENT}
        try:
            with requests.get(url, headers=headers, timeout=timeout, stream=True) as reply:
                self._heard.add(host)
                _check_status(reply)
                if label:
                    size = reply.headers.get("Content-Length", "?")
                    _log.info("downloading %s (%s bytes) from %s", label, size, host)
                for chunk in reply.iter_content(2**16):
                    body.write(chunk)
                    if body.tell() > limit:
                        raise DownloadError(f"the reply exceeds {limit:,} bytes ({host})")
        except requests.RequestException as error:
            if isinstance(error, requests.ReadTimeout):  # it connected, so it is only slow
                self._heard.add(host)
            raise _explain(error, url) from error


def is_cached(path: Path) -> bool:
    """Whether `path` still holds the bytes that were checked when it was downloaded."""
    noted = Path(f"{path}.sha256")
    return path.exists() and noted.exists() and noted.read_bytes() == digest(path).encode()


def _check_status(reply: requests.Response) -> None:
    status = reply.status_code
    if status in (200, 204):  # 204 is an empty body, which each caller judges
        return
    reason = f"HTTP {status} ({urlsplit(reply.url).netloc})"
    if status in (404, 410):
        raise NotFound(f"not found, {reason}")
    if status not in (206, 408, 429) and status < 500:  # the SDC marks a partial result with 206
        raise DownloadError(reason)
    with suppress(InvalidHeader):
        raise _Setback(f"HTTP {status}", Retry().get_retry_after(reply.raw) or 0)
    raise _Setback(f"HTTP {status}")


def _explain(error: requests.RequestException, url: str) -> Exception:
    if isinstance(error, requests.Timeout) or isinstance(error.__context__, ReadTimeoutError):
        return _Setback("timed out")
    if isinstance(error, requests.exceptions.ChunkedEncodingError):
        return _Setback("the transfer was cut off")
    if isinstance(error, requests.exceptions.SSLError):
        return _Setback("the secure connection failed")
    if isinstance(error, requests.ConnectionError):
        return _Setback("no connection")
    return DownloadError(f"{type(error).__name__} at {url}")
