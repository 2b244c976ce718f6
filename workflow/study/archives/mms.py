"""FGM files from a mirror, the cache, the Science Data Center (SDC) or NASA's SPDF."""

import json
import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from datetime import date, timedelta
from functools import cached_property, partial
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlencode

from dtc.data.mms.names import LONGEST_BURST, FileName, find_cdfs, newest, parse_name
from dtc.data.mms.times import format_utc
from dtc.data.space.istp import field_names
from dtc.data.space.tt2000 import dates_between
from workflow.study.archives.download import Client, DownloadError, NotFound, Sources, is_cached
from workflow.study.archives.folders import mirror_folder


class Query(NamedTuple):
    """The files of one probe and mode that may hold samples from `start` up to `end`."""

    probe: str
    mode: str
    start: int
    end: int
    exact: bool = False  # only the file whose name gives `start`

    def __str__(self) -> str:
        interval = f"{format_utc(self.start)} to {format_utc(self.end)}"
        return f"{self.probe} FGM {self.mode} data of {interval}"

    def wants(self, name: FileName) -> bool:
        overlaps = name.start < self.end and self.start < name.latest_end
        in_time = name.start == self.start if self.exact else overlaps
        return (name.probe, name.mode) == (self.probe, self.mode) and in_time

    def days(self) -> list[date]:
        """Each UTC day on which a wanted file may start."""
        lead = LONGEST_BURST if self.mode == "brst" and not self.exact else 0
        return dates_between(self.start - lead, self.end)


_Listing = dict[Path, tuple[str, int | None]]  # each file's URL, and its size if that is known


class Archive:
    """Finds files. With a mirror, neither the cache nor the network is used."""

    def __init__(self, mirror: str | None, cache: str, sources: dict) -> None:
        self.mirror = mirror
        self._cache = Path(cache).expanduser() / "mms"
        self._client = Client(Sources(**sources))
        self._last_source = ""
        self._answers: dict[object, dict[str, Path]] = {}

    @cached_property
    def mirrored(self) -> dict[FileName, Path]:
        return newest(find_cdfs(mirror_folder(self.mirror))) if self.mirror else {}

    def files(self, query: Query) -> dict[str, Path]:
        """The newest version of each wanted file, by its standard name. There may be none."""
        if self.mirror:
            return {str(name): path for name, path in self.mirrored.items() if query.wants(name)}
        key = (query.probe, *query.days()) if query.mode == "srvy" else query
        if key not in self._answers:  # many events share a day
            self._answers[key] = self._from_cache(query) or self._from_network(query)
        return self._answers[key]

    def _from_cache(self, query: Query) -> dict[str, Path]:
        """The files, if the cache surely has all: only a server knows how many bursts exist."""
        if query.mode == "brst" and not query.exact:
            return {}
        found = _select(query, self._cache.glob(f"{query.probe}_fgm_{query.mode}_*.cdf"))
        whole = len(found) == len(query.days()) and all(map(is_cached, found))
        return {path.name: path for path in found} if whole else {}

    def _from_network(self, query: Query) -> dict[str, Path]:
        sources = self._client.sources
        listed: dict[str, int] = {}

        def attempt(source: str, listing: Callable[[Query], _Listing]) -> dict[str, Path]:
            offers = listing(query)
            wanted = _select(query, offers)
            listed[source] = len(wanted)
            if not wanted:
                raise NotFound("it lists no such file")
            if len(wanted) < max(listed.values()):
                raise NotFound(f"it lists only {len(wanted)} of {max(listed.values())} files")
            files = {path.name: self._download(path.name, *offers[path]) for path in wanted}
            self._last_source = source
            return files

        servers = [("SDC", sources.sdc, self._list_sdc), ("SPDF", sources.spdf, self._list_spdf)]
        servers.sort(key=lambda server: server[0] != self._last_source)  # the other may be failing
        attempts = {name: partial(attempt, name, listing) for name, url, listing in servers if url}
        try:
            return self._client.first_source(str(query), attempts)
        except DownloadError:
            if listed and not any(listed.values()):  # a server answered, and has no such data
                return {}
            raise

    def _download(self, name: str, url: str, size: int | None) -> Path:
        # Listing the variables opens the file, which checks that it is whole.
        return self._client.download(url, self._cache / name, field_names, size)

    def _list_sdc(self, query: Query) -> _Listing:
        base, days = self._client.sources.sdc.rstrip("/"), query.days()
        terms = {
            "sc_id": query.probe,
            "instrument_id": "fgm",
            "data_rate_mode": query.mode,
            "data_level": "l2",
            "start_date": days[0],  # the SDC selects on a file's start, and the end is exclusive
            "end_date": days[-1] + timedelta(1),
        }
        sizes = self._client.ask(f"{base}/file_info/science?{urlencode(terms)}", _parse_file_info)
        return {Path(name): (f"{base}/download/science?file={name}", sizes[name]) for name in sizes}

    def _list_spdf(self, query: Query) -> _Listing:
        base = f"{self._client.sources.spdf.rstrip('/')}/{query.probe}/fgm/{query.mode}/l2"
        urls = sorted({f"{base}/{day:%Y/%m}/" for day in query.days()})
        indexes = {}
        for url in urls:
            with suppress(NotFound):  # a month with no data has no folder
                indexes[url] = self._client.ask(url, _parse_index)
        if not indexes:
            raise NotFound(f"it has no folder {urls[-1]}")
        return {Path(name): (url + name, None) for url in indexes for name in indexes[url]}


def _select(query: Query, paths: Iterable[Path]) -> list[Path]:
    return [path for name, path in newest(paths).items() if query.wants(name)]


def _parse_file_info(body: bytes) -> dict[str, int | None]:
    try:
        files = (json.loads(body) or {"files": []})["files"] if body.strip() else []
        return {Path(f["file_name"]).name: int(f.get("file_size") or 0) or None for f in files}
    except (ValueError, TypeError, KeyError) as error:
        raise ValueError("the reply is not a list of files") from error


def _parse_index(body: bytes) -> set[str]:
    page = body.decode(errors="replace")
    names = {name for name in re.findall(r"mms[\w.]+\.cdf", page) if parse_name(name)}
    if not names and "Index of" not in page:
        raise ValueError("the reply is not a folder's index")
    return names
