"""The shape of the source, and the page that describes it."""

import re
from graphlib import TopologicalSorter

import grimp

from tests.operating.props import ROOT

PAGE = (ROOT / "docs" / "architecture.md").read_text("utf-8")


def test_no_modules_import_each_other_in_a_circle():
    """Imports inside functions and under `TYPE_CHECKING` count."""
    graph = grimp.build_graph("greenroom", exclude_type_checking_imports=False, cache_dir=None)
    imports = {module: graph.find_modules_directly_imported_by(module) for module in graph.modules}
    assert "greenroom.loop.step" in TopologicalSorter(imports).static_order()


def test_the_files_that_the_page_names_exist():
    named = re.findall(r"`(\w+/(?:[\w/]+\.(?:py|j2)|[\w/]+/)?)`", PAGE)
    assert len(named) > 20
    assert [
        name for name in named if not any((top / name).exists() for top in (ROOT / "src" / "greenroom", ROOT))
    ] == []


def test_the_glossary_is_short():
    glossary = PAGE.partition("## Glossary")[2].partition("\n## ")[0]
    assert 0 < len(re.findall(r"(?m)^\| \*\*", glossary)) <= 20
