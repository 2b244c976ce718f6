"""The settings in force: config.yaml, overlaid by the user's, and checked against the schema."""

import csv
import difflib
from contextlib import suppress
from pathlib import Path
from typing import Any

import yaml
from jsonschema import Draft202012Validator, ValidationError
from jsonschema.exceptions import best_match
from snakemake.utils import update_config

from dtc.errors import InputError
from workflow.wiring.imports import ROOT

# Relative where it can be: Snakemake reruns a job whose inputs have moved with the checkout.
RESOURCES = (Path() if Path.cwd() == ROOT else ROOT) / "workflow" / "resources"
SCHEMA = yaml.safe_load((ROOT / "workflow/schemas/config.schema.yaml").read_bytes())
SWITCHES = {"true": True, "yes": True, "on": True, "1": True}
SWITCHES |= {"false": False, "no": False, "off": False, "0": False}

Settings = dict[str, Any]


def load_settings(given: Settings) -> Settings:
    settings = yaml.safe_load((ROOT / "config.yaml").read_bytes())
    update_config(settings, given)
    settings = _typed(settings, SCHEMA)
    if error := best_match(Draft202012Validator(SCHEMA).iter_errors(settings)):
        raise InputError(_explain(error))
    settings["recordings"] = _take_recordings(settings["files"])
    settings["datasets"] = expand_groups([*settings["datasets"], *settings["files"]])
    settings["speed"]["datasets"] = expand_groups(settings["speed"]["datasets"])
    settings["metrics"] = list(dict.fromkeys(settings["metrics"]))
    settings["outdir"] = str(Path(settings["outdir"]).expanduser())
    if not settings["datasets"]:
        raise InputError("datasets: name at least one data set, or give one under files")
    if "MMS" in settings["files"]:
        raise InputError("files.MMS: that name is taken by the MMS windows; choose another")
    if settings["events"]:
        settings["events"] = _existing("events", settings["events"])
    for name, entry in (settings["files"] | settings["recordings"]).items():
        entry["path"] = _existing(f"files.{name}.path", entry["path"], folder=True)
        _check_guidance(f"files.{name}", entry, Path(settings["outdir"], "clusters"))
    return settings


def demo_settings(settings: Settings) -> Settings:
    """The same workflow, in a folder of its own, on a mirror that a rule makes."""
    demo = yaml.safe_load((RESOURCES / "demo.yaml").read_bytes())
    outdir = f"{settings['outdir']}/demo"
    demo = load_settings(
        demo | {"outdir": outdir, "mirror": f"{outdir}/mirror", "gpu": settings["gpu"]}
    )
    return demo | {
        "datasets": [n for n in demo["datasets"] if n not in demo["files"]],
        "made_mirror": True,
    }


def expand_groups(names: list[str]) -> list[str]:
    groups: dict[str, list[str]] = {}
    for row in read_resource("ucr_groups.tsv"):
        groups.setdefault(row["group"], []).append(row["dataset"])
        groups.setdefault("archive", []).append(row["dataset"])
    return list(dict.fromkeys(member for name in names for member in groups.get(name, [name])))


def read_resource(name: str) -> list[dict[str, str]]:
    lines = (RESOURCES / name).read_text(encoding="utf-8").splitlines()
    return list(csv.DictReader(lines, delimiter="\t" if name.endswith(".tsv") else ","))


def _take_recordings(files: Settings) -> Settings:
    """Remove the entries that ask for states: they have no series to cluster."""
    asking = [name for name, entry in files.items() if entry.pop("states", False)]
    for name, entry in files.items():
        if name in asking:
            wrong, advice = ["n_clusters", "events", "window", "hop"], "cannot go with"
        else:
            wrong, advice = ["n_states", "min_duration"], "needs"
        if key := next((key for key in wrong if key in entry), None):
            raise InputError(f"files.{name}.{key} {advice} states: true")
    return {name: files.pop(name) for name in asking}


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
        return (
            [_typed(item, schema["items"]) for item in items] if isinstance(items, list) else items
        )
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


def _check_guidance(key: str, entry: Settings, outputs: Path) -> None:
    if entry.get("events") and (entry.get("by", "auto") != "auto" or "examples" in entry):
        raise InputError(f"{key}: by and examples cannot be used with events: true")
    if "examples" in entry:
        entry["examples"] = _existing(f"{key}.examples", entry["examples"])
        if Path(entry["examples"]).resolve().is_relative_to(outputs.resolve()):
            raise InputError(f"{key}.examples: a run replaces that file, so copy it elsewhere")


def _existing(key: str, path: str, folder: bool = False) -> str:
    file = Path(path).expanduser()
    if not (file.is_file() or (folder and file.is_dir())):
        raise InputError(f"{key}: there is no file {path}")
    return str(file)
