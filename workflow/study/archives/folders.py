"""Folders of raw files, which appear whole and list their own checksums."""

import hashlib
import shutil
import uuid
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from dtc.errors import InputError


def digest(path: Path, algorithm: str = "sha256") -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, algorithm).hexdigest()


def mirror_folder(mirror: str) -> Path:
    folder = Path(mirror).expanduser()
    if not folder.is_dir():
        raise InputError(f"mirror={mirror} is not a folder")
    return folder


def find_shards(pattern: str) -> dict[str, str]:
    """The files of a folder or pattern, named by their path below the pattern's fixed part."""
    path = Path(pattern).expanduser()
    path = path / "**" / "*" if path.is_dir() else path
    root = next(parent for parent in path.parents if parent.is_dir())
    found = {
        file.relative_to(root): file for file in sorted(root.glob(str(path.relative_to(root))))
    }
    # Hidden files, and markers such as Spark's _SUCCESS, are no shards.
    seen = (name for name in found if not any(part[0] in "._" for part in name.parts))
    if not (shards := {str(name): str(found[name]) for name in seen if found[name].is_file()}):
        raise InputError(f"shards: no file matches {pattern}")
    return shards


@contextmanager
def whole_folder(folder: Path) -> Iterator[Path]:
    """Yield an empty hidden folder, which gets a SHA256SUMS and replaces `folder` on success."""
    partial = folder.with_name(f".partial-{uuid.uuid4().hex}")
    partial.mkdir(parents=True)
    try:
        yield partial
        files = sorted(path for path in partial.rglob("*") if path.is_file())
        sums = "".join(f"{digest(path)}  {path.relative_to(partial)}\n" for path in files)
        (partial / "SHA256SUMS").write_text(sums, encoding="utf-8")
        if folder.exists():
            shutil.rmtree(folder)
        partial.rename(folder)
    finally:
        shutil.rmtree(partial, ignore_errors=True)


def link(source: Path, target: Path) -> None:
    """A hard link, or a copy where the file system allows none."""
    try:
        target.hardlink_to(source.resolve())
    except OSError:
        shutil.copyfile(source, target)


def publish(files: Mapping[str, Path], folder: Path) -> None:
    """Make `folder` hold exactly these files, under these names."""
    with whole_folder(folder) as partial:
        for name, path in files.items():
            link(path, partial / name)
