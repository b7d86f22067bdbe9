"""Builds the folder with the real Hugo and Jekyll, where they are installed."""

import shutil
import subprocess
from datetime import UTC, datetime
from random import Random

import lxml.html
import pytest

from greenroom.integrations.blog.article import Article
from greenroom.integrations.blog.markup import excerpt
from greenroom.integrations.blog.site import Site
from tests.blog.test_markup import PIECES

TEXT = """Plain *words*, <script>go()</script>, {{ 6 | times: 7 }}, {% include missing %} and {{< missing >}}.
{: onclick="go()"}

## Heading {onclick="go()"}

{::nomarkdown}<i>raw</i>{:/} [x](java&#115;cript:go())

```go {onclick="go()"}
</code><script>{{% missing %}}
```"""
# Each site is as trusting as it can be made: raw HTML is on, and the layout escapes nothing.
SITES = {
    "hugo": {
        "hugo.toml": 'baseURL = "https://example.org/"\nmarkup.goldmark.renderer.unsafe = true\n',
        "layouts/_default/single.html": "<h1>{{ .Title | safeHTML }}</h1>{{ .Content }}",
    },
    "jekyll": {
        "_config.yml": "kramdown: {syntax_highlighter_opts: {disable: true}}\n",
        "_layouts/post.html": "<h1>{{ page.title }}</h1>{{ page.excerpt }}{{ content }}",
    },
}
HARMLESS = set("html head body div p h1 h2 h3 h4 h5 h6 em strong del code pre ul ol li blockquote hr br a img".split())


@pytest.mark.parametrize("generator", SITES)
async def test_the_built_page_is_at_its_address_and_holds_only_text(tmp_path, generator):
    if not shutil.which(generator):
        pytest.skip(f"{generator} is not installed")
    for name, text in SITES[generator].items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    random, site = Random(0), Site(tmp_path, generator, "https://example.org")
    texts = [TEXT, *("".join(random.choices(PIECES, k=30)) for _ in range(60))]
    title, day = "<script>go()</script> {{ x }}", datetime(2020, 1, 1, tzinfo=UTC)
    urls = [
        (await site.publish(Article(f"{number} {title}", excerpt(text), text, day, b"picture"))).url
        for number, text in enumerate(texts)
    ]
    subprocess.run([generator, "build", "--destination", "built"], cwd=tmp_path, check=True, capture_output=True)

    def built(url):
        return tmp_path / "built" / url.removeprefix("https://example.org/")

    pages = [lxml.html.document_fromstring((built(url) / "index.html").read_text(encoding="utf-8")) for url in urls]
    for element in (element for page in pages for element in page.iter()):
        assert element.tag in HARMLESS and set(element.attrib) <= {"id", "class", "href", "src", "alt", "tabindex"}
        assert element.get("href", "https://").startswith("https://")
    assert "<script>go()</script>, {{ 6 | times: 7 }}" in pages[0].text_content()
    assert pages[0].findtext(".//em") == "words"
    assert built(pages[0].find(".//img").get("src")).read_bytes() == b"picture"
