"""Self-contained HTML pages. Everything that a template is given is escaped."""

from pathlib import Path
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from dtc.files import write_text


def write_page(template_name: str, path: Path, **context: Any) -> None:
    environment = Environment(
        loader=PackageLoader("dtc.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    write_text(path, environment.get_template(template_name).render(context))
