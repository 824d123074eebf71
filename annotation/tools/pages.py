"""Rendering self-contained pages from a package's templates. All values are escaped."""

from functools import cache
from pathlib import Path
from typing import Any

import jinja2


@cache
def _environment(package: str) -> jinja2.Environment:
    loader = jinja2.ChoiceLoader([jinja2.PackageLoader(package), jinja2.PackageLoader("annotation.tools")])
    return jinja2.Environment(
        loader=loader, autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )


def render(package: str, template: str, **values: Any) -> str:
    return _environment(package).get_template(template).render(**values) + "\n"


def guidelines() -> str:
    """In Markdown."""
    return (Path(__file__).parent / "templates" / "guidelines.md").read_text(encoding="utf-8")
