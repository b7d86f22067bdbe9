"""Renders Jinja templates. Each lies beside the code that uses it, and fails on a missing variable."""

from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from greenroom.core.quoting import plain, quoted

if TYPE_CHECKING:
    from jinja2 import Environment


@cache
def _environment(folder: Path) -> "Environment":
    from jinja2 import Environment, FileSystemLoader, StrictUndefined, select_autoescape

    templates = Environment(
        loader=FileSystemLoader(folder),
        undefined=StrictUndefined,
        autoescape=select_autoescape(["html.j2"]),
        trim_blocks=True,
        auto_reload=False,
    )
    templates.filters |= {"quoted": quoted, "plain": plain}
    return templates


def exports_beside(module_file: str, template: str) -> Any:
    """A template's macros and variables, as attributes."""
    return _environment(Path(module_file).parent).get_template(f"{template}.j2").module


def render_beside(module_file: str, template: str, /, **values: Any) -> str:
    return _environment(Path(module_file).parent).get_template(f"{template}.j2").render(values).strip()
