"""docs/reference.md, made from the docstrings: `python -m tests.reference` writes it again."""

import inspect
import re
from pathlib import Path

import dtc
from dtc.report.result import Result

PAGE = Path(__file__).parents[1] / "docs" / "reference.md"
NAMES = ["DTC", "States", "find_events", "windows", "read_table", "Layout", "InputError"]
INTERNAL = {"check_settings", "encode", "fit_encode", "matched"}


def call(name, function):
    parameters = inspect.signature(function).parameters.values()
    bare = [one.replace(annotation=one.empty) for one in parameters if one.name != "self"]
    return re.sub(r"=Layout\([^)]*\)", "=Layout()", f"`{name}{inspect.Signature(bare)}`")


def prose(item):
    """A NumPy-style docstring as Markdown, without its examples."""
    text, *sections = re.split(r"\n(\w+)\n-{4,}\n", inspect.getdoc(item))
    for title, body in zip(sections[::2], sections[1::2], strict=True):
        if title != "Examples":
            entries = re.findall(r"^(\w[\w, ]*?)(?: : .*)?\n((?:    .*\n)*)", body + "\n", re.M)
            lines = (f"- `{name}`: {' '.join(about.split())}" for name, about in entries)
            text += f"\n{title}:\n\n" + "\n".join(line.rstrip(": ") for line in lines) + "\n"
    return text.strip()


def methods(cls):
    lines = []
    for name, member in inspect.getmembers(cls):
        function = member.fget if isinstance(member, property) else member
        ours = str(getattr(function, "__module__", "")).startswith("dtc") and function.__doc__
        if ours and callable(function) and name not in INTERNAL and "_" not in name[0] + name[-1]:
            shown = f"`{name}`" if isinstance(member, property) else call(name, member)
            lines.append(f"- {shown}: {' '.join(function.__doc__.split())}")
    return "\n\nMethods:\n\n" + "\n".join(lines) if lines else ""


def page():
    parts = ["# Reference\n\nThese are the names that `dtc` exports, with their docstrings."]
    for name in NAMES:
        item = getattr(dtc, name)
        usage = "" if name == "InputError" else call(name, item) + "\n\n"
        more = methods(item) if name in ("DTC", "States") else ""
        parts.append(f"## {name}\n\n{usage}{prose(item)}{more}")
    parts.append(f"## Results\n\n{prose(Result)}{methods(Result)}")
    return "\n\n".join(parts) + "\n"


if __name__ == "__main__":
    PAGE.write_text(page(), "utf-8")
