"""Decides which of a text's links may go out, by the owner's list and the network's idea of a link."""

import re
from collections.abc import Sequence

from greenroom.core.links import is_allowed, links_in
from greenroom.core.patterns import lazy_pattern
from greenroom.core.tool import TextRules
from greenroom.gate.markup import in_prose

# Safe even where they become links: these lead to their makers, or to the reader's own machine.
_HARMLESS = lazy_pattern(
    r"""(?:asp|vb|ado|ml)\.net | (?:socket|system|java|scipy)\.io
    | (?:http://)?(?:localhost|127\.0\.0\.1|0\.0\.0\.0)(?::\d{1,5})?(?:/[\w/]{0,40})?""",
    re.IGNORECASE | re.VERBOSE,
)
_PRODUCT = lazy_pattern(r"[A-Z][A-Za-z]{1,20}\.(?:io|IO|ai|AI|NET|dev|to)")
_NAMESPACE = lazy_pattern(r"(?:[A-Z][A-Za-z]{1,30}\.){2,6}[A-Z][a-z][A-Za-z]{1,30}")
_ATTRIBUTE = lazy_pattern(r"(?<![\w./@:-])(?:\w{1,40}\.){1,4}(?!com|org|net|xyz)\w{1,40}+(?![\w/:@-]|\.\w)")
_CALL = lazy_pattern(r"(?<![\w./@:-])(?:\w{1,40}\.){1,4}(?:info|test|store|click|top|link|page|to)(?=\()")


def forbidden_link(text: str, allowlist: Sequence[str], rules: TextRules) -> str | None:
    if not rules.links_bare_domains:
        text = in_prose(text, str, lambda code: _ATTRIBUTE.sub("name", code))
    if rules.handle:
        text = re.sub(rf"(?<!\S)@(?:{rules.handle})(?![\w/@-])", "@name", text)
    for link in links_in(_CALL.sub("call", text)):
        is_name = _HARMLESS.fullmatch(link) or (not rules.links_bare_domains and _PRODUCT.fullmatch(link))
        # A namespace is taken for a link by a word in its middle, as `Net` is in `System.Net.Http`.
        is_code = _NAMESPACE.fullmatch(link) and not links_in(f"a.{link.rpartition('.')[2]}")
        if not (is_name or is_code or (rules.links == "allowed" and is_allowed(link, allowlist))):
            return link
    return None
