"""Reads HTML, without the navigation round it."""

import re
from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import Any

from lxml import etree, html  # type: ignore[import-untyped]

from greenroom.features.notes.blocks import Block, Element, Form, Heading

_UNREAD = frozenset("head script style template noscript svg nav footer button select textarea iframe".split())
_CHROME = frozenset(
    """navheader navfooter navbar navigation breadcrumb breadcrumbs sphinxsidebar toc headerlink hash-link linenos
    banner contentinfo""".split()
)
_HEADINGS = {f"h{level}": level for level in range(1, 7)}
_BLOCKS = frozenset(
    """p div pre ul ol li dl dt dd table tr td th blockquote section article main aside header figure figcaption
    details summary form center hr body""".split()
).union(_HEADINGS)
_TERM_LEVEL, _LONGEST_ENTRY = 7, 300
_HIDDEN = re.compile(r"display: ?none")
_BREAK = "\x00"


def read_html(page: str | bytes) -> Iterator[Element]:
    """Bytes are decoded as the page itself declares."""
    parser = html.HTMLParser(
        encoding="utf-8" if isinstance(page, str) else None, remove_comments=True, remove_pis=True, huge_tree=True
    )
    if (root := etree.fromstring(page.encode() if isinstance(page, str) else page, parser)) is None:
        return
    title = " ".join(root.findtext("head/title", "").split())
    main = next(iter(root.xpath("//main | //*[@role='main']")), root)
    whole = len(main.text_content())
    for node in [node for node in main.iterdescendants() if _is_chrome(node, whole)]:
        node.drop_tree()
    if title and main.find(".//h1") is None:
        yield Heading(0, title)
    yield from _elements(main, _TERM_LEVEL)


def _is_chrome(node: Any, whole: int) -> bool:
    names = f"{node.get('class', '')} {node.get('role', '')}".lower().split()
    is_hidden = node.get("hidden") is not None or _HIDDEN.search(node.get("style", ""))
    if node.tag in _UNREAD or (is_hidden and "tabpanel" not in names):
        return True
    # A wrapper round the whole page may be named for the navigation that it has.
    return not _CHROME.isdisjoint(names) and len(node.text_content()) < 0.8 * whole


def _children(node: Any) -> Iterator[Any]:
    """Its texts and elements, in order."""
    yield node.text or ""
    for child in node:
        yield child
        yield child.tail or ""


def _inline(node: Any) -> str:
    if isinstance(node, str):
        return node
    if node.tag in ("code", "kbd", "tt", "samp", "pre"):
        return f"`{code}`" if (code := node.text_content().strip()) else ""
    text = _BREAK if node.tag == "br" else "".join(map(_inline, _children(node)))
    if (address := node.get("href", "")).startswith(("http://", "https://")) and text.strip() and address not in text:
        return f"{text} ({address})"
    return f" {text} " if node.tag in _BLOCKS else text


def _line(*nodes: Any, breaks: str = " ") -> str:
    lines = "".join(map(_inline, nodes)).split(_BREAK)
    return breaks.join(filter(None, (" ".join(line.split()) for line in lines)))


def _is_block(node: Any) -> bool:
    return not isinstance(node, str) and next(node.iter(*_BLOCKS), None) is not None


def _elements(parent: Any, term_level: int) -> Iterator[Element]:
    for is_block, nodes in groupby(_children(parent), _is_block):
        if is_block:
            yield from (element for node in nodes for element in _block(node, term_level))
        elif text := _line(*nodes, breaks="\n"):
            yield Block(Form.PROSE, (text,))


def _block(node: Any, term_level: int) -> Iterable[Element]:
    if node.tag in _HEADINGS:
        return [Heading(_HEADINGS[node.tag], " ".join(node.text_content().split()), _anchor(node))]
    if node.tag == "pre":
        for each in node.iter("br"):
            each.tail = f"\n{each.tail or ''}"
        code = node.text_content().strip("\r\n").rstrip()
        return [Block(Form.CODE, tuple(code.splitlines()))] if code else []
    # Older pages are laid out with tables and lists, which then hold whole sections.
    if node.tag not in ("ul", "ol", "dl", "table") or next(node.iter(*_HEADINGS), None) is not None:
        return _elements(node, term_level)
    if _only_points_elsewhere(node):
        return []
    if node.tag == "dl":
        return _definitions(node, term_level)
    return _table(node, term_level) if node.tag == "table" else _list(node, term_level)


def _anchor(node: Any) -> str:
    """Its own id, one within it, or that of a section which it opens."""
    names = node.xpath("@id") or node.xpath(".//@id | .//a/@name")
    while not names and node.getprevious() is None and (node := node.getparent()) is not None:
        names = node.xpath("@id")
    return str(names[0]) if names else ""


def _only_points_elsewhere(node: Any) -> bool:
    """A table of contents or an index matches every question and answers none."""
    linked = sum(len(link.text_content()) for link in node.xpath(".//a[@href and not(contains(@href, '://'))]"))
    return linked > 0.8 * len(" ".join(node.text_content().split()))


def _written(elements: Iterable[Element]) -> str:
    """Elements as the lines of one item."""
    lines: list[str] = []
    for each in elements:
        parts = (each.text,) if isinstance(each, Heading) else each.parts
        lines += ("```", *parts, "```") if isinstance(each, Block) and each.form is Form.CODE else parts
    return "\n".join(filter(None, lines)).replace("\n", "\n  ")


def _list(node: Any, term_level: int) -> list[Element]:
    first = int(start) if (start := node.get("start", "")[:6]).isdecimal() else 1
    items = filter(None, (_written(_block(item, term_level)) for item in node))
    marked = tuple(f"{f'{at}.' if node.tag == 'ol' else '-'} {item}" for at, item in enumerate(items, first))
    return [Block(Form.LIST, marked)] if marked else []


def _definitions(node: Any, term_level: int) -> Iterator[Element]:
    """Short definitions make a list. Long ones, as of options or functions, are sections under their terms."""
    entries: list[tuple[Heading, list[Element]]] = []
    for is_term, group in groupby(node.xpath("dt | dd | div/dt | div/dd"), lambda each: each.tag == "dt"):
        nodes = [*group]
        if is_term:
            entries.append((Heading(term_level, ", ".join(map(_line, nodes)), _anchor(nodes[0])), []))
            continue
        entries = entries or [(Heading(term_level, ""), [])]
        entries[-1][1].extend(element for each in nodes for element in _elements(each, term_level + 1))
    items = tuple(f"- {term.text}: {_written(body)}" for term, body in entries)
    if all(len(item) <= _LONGEST_ENTRY for item in items):
        yield from [Block(Form.LIST, items)] if items else []
        return
    for term, body in entries:
        yield term
        yield from body or [Block(Form.PROSE, (term.text,))]
    yield Heading(term_level, "")


def _table(node: Any, term_level: int) -> Iterable[Element]:
    rows = [row.xpath("td | th") for row in node.xpath("tr | */tr")]
    if len(rows) < 2:
        return _elements(node, term_level)
    lines = [f"| {' | '.join(map(_line, cells))} |" for cells in rows]
    has_header = all(cell.tag == "th" for cell in rows[0])
    lines[0] = lines[0] if lines[0].strip("| ") else ""
    caption = [Block(Form.PROSE, (text,)) for each in node.findall("caption") if (text := _line(each))]
    return [*caption, Block(Form.TABLE, tuple(lines if has_header else ("", *lines)))]
