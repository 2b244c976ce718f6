"""Fetch a UCR set's two files, from a mirror, the cache, Zenodo or the archive's own site."""

import difflib
import json
import os
import re
import shutil
import zlib
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory
from zipfile import BadZipFile, ZipFile

from dtc.errors import InputError, naming
from workflow.study.archives.download import Client, DownloadError, NotFound, Sources, is_cached
from workflow.study.archives.folders import link, mirror_folder, whole_folder

# In order of preference. The files of the 2015 archive have no suffix.
SUFFIXES = (".tsv", ".ts", ".txt", ".arff", ".csv", "")
LOOKED_FOR = "{0}_TRAIN and {0}_TEST (.tsv, .ts, .txt, .arff or .csv)"
MAX_FILE_BYTES = 2**32
MIRROR_DEPTH = 4
SPLITS = ("TRAIN", "TEST")
# UCRArchive_2018 keeps padded copies of some sets here, under the same names.
_ADJUSTED = "missing_value_and_variable_length_datasets_adjusted"
_ZIP_ERRORS = (BadZipFile, zlib.error, EOFError, RuntimeError)  # the last: a password, or a codec


def run(
    name: str, records: Path, mirror: str | None, cache: str, sources: dict, folder: Path
) -> None:
    """Make `folder` hold <name>_TRAIN and <name>_TEST. With a mirror, the network is not used."""
    if not re.fullmatch(r"\w[\w-]*", name):
        raise InputError(f"{name!r} is not the name of a UCR data set")
    ids = dict(
        line.split("\t")[:2] for line in records.read_text(encoding="utf-8").splitlines()[1:]
    )
    known = next((other for other in ids if other.lower() == name.lower()), name)
    try:
        if mirror:
            files = _from_mirror(name, mirror)
        else:
            client = Client(Sources(**sources))
            files = _from_network(known, ids.get(known), Path(cache, "ucr").expanduser(), client)
    except (DownloadError, InputError) as error:
        if known in ids:
            raise
        close = difflib.get_close_matches(name, ids, n=2)
        hint = f" (did you mean {' or '.join(close)}?)" if close else ""
        raise InputError(f"{name} is not a known UCR data set{hint}; {error}") from error
    with whole_folder(folder) as target, naming(files[0]):
        if len(files) == 1:
            _unpack(name, files[0], target)
        else:
            for split, path in zip(SPLITS, files, strict=True):
                link(path, target / f"{name}_{split}{path.suffix.lower()}")


def _from_mirror(name: str, mirror: str) -> list[Path]:
    """Two files, or one zip."""
    root, found = mirror_folder(mirror), []
    for parent, folders, files in os.walk(root, followlinks=True):
        deeper = len(Path(parent).relative_to(root).parts) < MIRROR_DEPTH
        folders[:] = [f for f in folders if deeper and f[0] != "." and f.lower() != _ADJUSTED]
        found += [Path(parent, file) for file in files if file.lower().startswith(name.lower())]
    if splits := find_splits(name, (path.as_posix() for path in found)):
        return [Path(split) for split in splits]
    if archives := [path for path in found if path.name.lower() == f"{name}.zip".lower()]:
        return [min(archives)]
    raise InputError(f"mirror={mirror} has neither {name}.zip nor {LOOKED_FOR.format(name)}")


def _from_network(name: str, record: str | None, cache: Path, client: Client) -> list[Path]:
    splits, archive = [cache / f"{name}_{split}.ts" for split in SPLITS], cache / f"{name}.zip"
    for files in (splits, [archive]):
        if all(map(is_cached, files)):
            return files
    attempts: dict[str, Callable[[], list[Path]]] = {}
    if record and client.sources.zenodo:
        attempts["Zenodo"] = partial(_from_zenodo, record, splits, client)
    if site := client.sources.ucr_fallback.rstrip("/"):
        url, check = f"{site}/{name}.zip", partial(_check_zip, name)
        attempts["the archive's site"] = lambda: [client.download(url, archive, check)]
    return client.first_source(f"the UCR set {name}", attempts)


def _from_zenodo(record: str, splits: list[Path], client: Client) -> list[Path]:
    base = client.sources.zenodo.rstrip("/")
    try:
        listed = client.ask(f"{base}/api/records/{record}", _parse_record)
    except NotFound:  # the files' plain addresses may still work, though with no checksums
        plain = f"{base}/records/{record}/files"
        return [client.download(f"{plain}/{path.name}", path, _check_ts) for path in splits]
    for path in splits:
        if path.name not in listed:
            raise NotFound(f"record {record} does not list {path.name}")
        url = f"{base}/api/records/{record}/files/{path.name}/content"
        client.download(url, path, _check_ts, md5=listed[path.name])
    return splits


def _parse_record(body: bytes) -> dict[str, str | None]:
    """Each file's MD5, where the record gives one."""
    try:
        sums = {file["key"]: file.get("checksum", "") for file in json.loads(body)["files"]}
        return {key: text[4:] if text.startswith("md5:") else None for key, text in sums.items()}
    except (ValueError, TypeError, KeyError, AttributeError) as error:
        raise ValueError("the reply is not a record's list of files") from error


def _check_ts(path: Path) -> None:
    text = path.read_bytes().rstrip()
    if not re.search(rb"^\s*@data\s", text, re.IGNORECASE | re.MULTILINE):
        raise ValueError("the reply is not a .ts file")
    if not re.search(rb":[^,:]+$", text[text.rfind(b"\n") :]):
        raise ValueError("the file is cut off: its last series has no label")


def _check_zip(name: str, path: Path) -> None:
    with TemporaryDirectory() as scratch:
        _unpack(name, path, Path(scratch))


def _unpack(name: str, path: Path, folder: Path) -> None:
    """We choose the files' names, so that an archive cannot write outside the folder."""
    try:
        with ZipFile(path) as archive:
            if not (members := find_splits(name, archive.namelist())):
                raise InputError(f"the archive does not hold {LOOKED_FOR.format(name)}")
            for split, member in zip(SPLITS, members, strict=True):
                if archive.getinfo(member).file_size > MAX_FILE_BYTES:
                    raise InputError(f"{member} exceeds the limit of {MAX_FILE_BYTES:,} bytes")
                target = folder / f"{name}_{split}{Path(member).suffix.lower()}"
                with archive.open(member) as source, target.open("wb") as file:
                    shutil.copyfileobj(source, file)
    except _ZIP_ERRORS as error:
        raise InputError(f"it is not a zip archive, or not a whole one ({error})") from error


def find_splits(name: str, paths: Iterable[str]) -> tuple[str, str] | None:
    """A TRAIN and a TEST file of one format in one folder, in any letter case."""
    by_place = {(PurePosixPath(p).parent, PurePosixPath(p).name.lower()): p for p in sorted(paths)}
    for folder in sorted({folder for folder, _ in by_place}, key=lambda f: (len(f.parts), f)):
        for suffix in SUFFIXES:
            train = by_place.get((folder, f"{name}_train{suffix}".lower()))
            test = by_place.get((folder, f"{name}_test{suffix}".lower()))
            if train and test:
                return train, test
    return None
