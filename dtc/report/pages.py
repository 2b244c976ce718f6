"""Self-contained HTML pages. Everything that a template is given is escaped."""

from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from dtc.files import write_text

TEMPLATES = Path(__file__).with_name("templates")


def write_page(template: str | Path, path: Path, **context: Any) -> None:
    """`template` is the name of one of ours, or the path of one that may extend them."""
    source = TEMPLATES / template
    environment = Environment(
        loader=FileSystemLoader([source.parent, TEMPLATES]),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    write_text(path, environment.get_template(source.name).render(context))
