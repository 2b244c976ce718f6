"""The settings in force: config.yaml, overlaid by the user's, and checked against the schema."""

import csv
import difflib
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import fields
from pathlib import Path
from typing import Any

import yaml
from jsonschema import Draft202012Validator, ValidationError
from jsonschema.exceptions import best_match
from snakemake.utils import update_config

from dtc.data.tables.layout import Layout
from dtc.errors import InputError
from dtc.recipes import LIKENESSES
from workflow.study.archives.folders import find_shards
from workflow.wiring.imports import ROOT

# Relative where it can be: Snakemake reruns a job whose inputs have moved with the checkout.
RESOURCES = (Path() if Path.cwd() == ROOT else ROOT) / "workflow" / "resources"
SCHEMA = yaml.safe_load((ROOT / "workflow/schemas/config.schema.yaml").read_bytes())
SCHEMA["properties"]["files"]["additionalProperties"]["properties"]["by"]["enum"] = [*LIKENESSES]
# The kinds of entry under `files`, and the keys that not all of them take.
KINDS = {"files": "of series to cluster", "recordings": "with states: true", "sharded": "of shards"}
OWN_KEYS = {
    "files": {"path", "n_clusters", "by", "window", "hop", "examples", "events"},
    "recordings": {"path", "n_states", "min_duration"},
    "sharded": {"shards", "n_clusters", "by", "window", "hop", "refit"},
}
SWITCHES = {"true": True, "yes": True, "on": True, "1": True}
SWITCHES |= {"false": False, "no": False, "off": False, "0": False}

Settings = dict[str, Any]


@contextmanager
def checking_config() -> Iterator[None]:
    """A bad setting ends the run with one line."""
    try:
        yield
    except InputError as error:
        sys.exit(f"Error in the config: {error}")


def load_settings(given: Settings) -> Settings:
    """The entries of `files` come back in three groups: `files`, `recordings` and `sharded`."""
    settings = yaml.safe_load((ROOT / "config.yaml").read_bytes())
    update_config(settings, given)
    settings = _typed(settings, SCHEMA)
    if error := best_match(Draft202012Validator(SCHEMA).iter_errors(settings)):
        raise InputError(_explain(error))
    if not settings["datasets"] and not settings["files"]:
        raise InputError("datasets: name at least one data set, or give one under files")
    for key in ("outdir", "mirror"):
        settings[key] = settings[key] and str(Path(settings[key]).expanduser())
    settings["events"] = settings["events"] and _existing("events", settings["events"])
    groups = {kind: dict[str, Settings]() for kind in KINDS}
    for name, entry in settings["files"].items():
        kind = "sharded" if "shards" in entry else "files"
        kind = "recordings" if entry.pop("states", False) else kind
        groups[kind][name] = _checked(f"files.{name}", entry, kind, Path(settings["outdir"]))
    settings["datasets"] = expand_groups([*settings["datasets"], *groups["files"]])
    settings["speed"]["datasets"] = expand_groups(settings["speed"]["datasets"])
    settings["metrics"] = list(dict.fromkeys(settings["metrics"]))
    return settings | groups


def demo_settings(settings: Settings) -> Settings:
    """The same workflow, in a folder of its own, on a mirror that a rule makes."""
    demo = yaml.safe_load((RESOURCES / "demo.yaml").read_bytes()) | {"gpu": settings["gpu"]}
    outdir = f"{settings['outdir']}/demo"
    loaded = load_settings(demo | {"outdir": outdir, "mirror": f"{outdir}/mirror"})
    return loaded | {"datasets": demo["datasets"], "files": {}, "made_mirror": True}


def expand_groups(names: list[str]) -> list[str]:
    groups: dict[str, list[str]] = {}
    for row in read_resource("ucr_groups.tsv"):
        groups.setdefault(row["group"], []).append(row["dataset"])
        groups.setdefault("archive", []).append(row["dataset"])
    return list(dict.fromkeys(member for name in names for member in groups.get(name, [name])))


def read_resource(name: str) -> list[dict[str, str]]:
    lines = (RESOURCES / name).read_text(encoding="utf-8").splitlines()
    return list(csv.DictReader(lines, delimiter="\t" if name.endswith(".tsv") else ","))


def _checked(key: str, entry: Settings, kind: str, outdir: Path) -> Settings:
    """An entry of `files`, with the reader's options gathered under `layout`."""
    if key == "files.MMS":
        raise InputError(f"{key}: that name is taken by the MMS windows; choose another")
    if wrong := entry.keys() & set().union(*OWN_KEYS.values()) - OWN_KEYS[kind]:
        raise InputError(f"{key}.{min(wrong)} cannot be used in an entry {KINDS[kind]}")
    if entry.get("events") and (entry.get("by", "auto") != "auto" or "examples" in entry):
        raise InputError(f"{key}: by and examples cannot be used with events: true")
    layout = {each.name: entry.pop(each.name) for each in fields(Layout) if each.name in entry}
    if kind == "sharded":
        asked = {name: entry.get(name, "auto") for name in ("by", "n_clusters")}
        return entry | {"layout": layout, "settings": asked, "paths": find_shards(entry["shards"])}
    if "path" not in entry:
        raise InputError(f"{key} needs a path, or shards")
    path = _existing(f"{key}.path", entry.pop("path"), folder=True)
    if kind == "recordings":
        return {"path": path, "layout": layout, "settings": entry}
    examples = [_existing(f"{key}.examples", entry["examples"])] if "examples" in entry else []
    if any(Path(file).resolve().is_relative_to(outdir.resolve() / "clusters") for file in examples):
        raise InputError(f"{key}.examples: a run replaces that file, so copy it elsewhere")
    return {"by": "auto"} | entry | {"path": path, "layout": layout, "examples": examples}


def _typed(value: Any, schema: dict[str, Any]) -> Any:
    """Give values the schema's types: Snakemake passes whatever is nested in --config as text."""
    types = schema.get("type", [])
    types = [types] if isinstance(types, str) else types
    if isinstance(value, dict):
        other = schema.get("additionalProperties") or {}
        known = schema.get("properties", {})
        return {str(key): _typed(item, known.get(key, other)) for key, item in value.items()}
    if "array" in types:
        items = [item.strip() for item in value.split(",")] if isinstance(value, str) else value
        return [_typed(one, schema["items"]) for one in items] if type(items) is list else items
    if value is None or isinstance(value, list):
        return {} if value is None and "object" in types else value
    text = str(value)
    if "null" in types and text.lower() in ("null", "none", "~", ""):
        return None
    if "boolean" in types and text.lower() in SWITCHES:
        return SWITCHES[text.lower()]
    for name, number in (("integer", int), ("number", float)):
        if name in types:
            with suppress(ValueError):
                return number(text)
    spellings = {option.lower(): option for option in schema.get("enum", [])}
    return spellings.get(text.lower(), text) if "string" in types else value


def _explain(error: ValidationError) -> str:
    place = [part for part in error.absolute_path if isinstance(part, str)]
    schema: Any = error.schema
    if error.validator == "additionalProperties":
        given: Any = error.instance
        key = min(set(given) - set(schema["properties"]))
        close = difflib.get_close_matches(key, schema["properties"], n=1)
        hint = f"did you mean {close[0]}?" if close else f"use {', '.join(schema['properties'])}"
        return f"unknown key {'.'.join([*place, key])} ({hint})"
    if error.validator == "pattern":
        return f"{'.'.join(place)}: {error.instance!r} cannot be used ({schema['description']})"
    return f"{'.'.join(place)}: {error.message}"


def _existing(key: str, path: str, folder: bool = False) -> str:
    file = Path(path).expanduser()
    if not (file.is_file() or (folder and file.is_dir())):
        raise InputError(f"{key}: there is no file {path}")
    return str(file)
