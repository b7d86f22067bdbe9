"""Publishes into the folder of a Hugo or Jekyll site. Building and deploying it is left to the owner's tools."""

import asyncio
import re
from dataclasses import dataclass
from hashlib import sha256
from itertools import count
from pathlib import Path

import yaml

from greenroom.core.action import Receipt
from greenroom.core.errors import AccountProblem
from greenroom.core.whole_files import create_whole
from greenroom.integrations.blog.article import Article, slug_of
from greenroom.integrations.blog.markup import headline, safe_markdown

_LONGEST_SLUG = 70


@dataclass(frozen=True)
class Layout:
    post: str
    rivals: tuple[str, ...]
    """Patterns for the files that would be published at the same address."""
    static: str
    """The folder that is served as the site's root."""
    images: str


LAYOUTS = {
    "hugo": Layout("content/posts/{slug}.md", ("content/posts/{slug}.*", "content/posts/{slug}/*"), "static", "images"),
    "jekyll": Layout("_posts/{day}-{slug}.md", ("_posts/????-??-??-{slug}.*",), ".", "assets/images"),
}


def _stem(article: Article) -> str:
    stem = slug_of(article.title)[:_LONGEST_SLUG].strip("-") or f"article-{article.written_at:%Y%m%d}"
    return f"{stem}-article" if stem == "index" else stem  # Hugo would hide the other posts behind it


@dataclass(frozen=True)
class Site:
    root: Path
    generator: str
    base_url: str | None

    @property
    def _layout(self) -> Layout:
        return LAYOUTS[self.generator]

    async def check(self) -> None:
        if self.root.exists() and not self.root.is_dir():
            raise AccountProblem(f"blog.folder must be a folder, and {self.root} is a file.")

    async def publish(self, article: Article) -> Receipt:
        try:
            return await asyncio.to_thread(self._write, article)
        except OSError as error:
            raise AccountProblem(f"cannot write to {self.root} ({error.strerror}). Check blog.folder.") from error

    async def find(self, article: Article) -> Receipt | None:
        try:
            return await asyncio.to_thread(self._find, article)
        except OSError as error:
            raise AccountProblem(f"cannot read {self.root} ({error.strerror}). Check blog.folder.") from error

    def _find(self, article: Article) -> Receipt | None:
        """Finds an article's file by its name and second of writing, which outlast an edit and a lost image."""
        stem, post = _stem(article), self._layout.post
        for path in sorted(self.root.glob(post.format(slug=f"{stem}*", day=f"{article.written_at:%Y-%m-%d}"))):
            named = re.search(rf"{stem}(?:-\d+)?$", path.stem)
            if named and path.is_file() and article.written_at.isoformat().encode() in path.read_bytes():
                return self._receipt(named.group(), path)
        return None

    def _write(self, article: Article) -> Receipt:
        """Under the first name that is free, or that holds this very article already."""
        layout, stem = self._layout, _stem(article)
        create_whole(self.root / layout.static / self._image_path(article), article.image)
        slugs = (stem if number == 1 else f"{stem}-{number}" for number in count(1))
        while True:
            slug = next(slugs)
            path = self.root / layout.post.format(slug=slug, day=f"{article.written_at:%Y-%m-%d}")
            file = self._file(article, slug)
            rivals = (found for pattern in layout.rivals for found in self.root.glob(pattern.format(slug=slug)))
            if (path.is_file() and path.read_bytes() == file) or (not any(rivals) and create_whole(path, file)):
                return self._receipt(slug, path)

    def _image_path(self, article: Article) -> str:
        return f"{self._layout.images}/{sha256(article.image).hexdigest()[:20]}.jpg"

    def _file(self, article: Article, slug: str) -> bytes:
        image, address, description = self._image_path(article), f"/posts/{slug}/", headline(article.excerpt)
        common = {"title": headline(article.title), "date": article.written_at.isoformat(), "description": description}
        own: dict[str, object] = {"url": address, "images": [image]}
        if self.generator == "jekyll":
            own = {"layout": "post", "permalink": address, "image": f"/{image}", "excerpt": description}
        # Quoted throughout, since the two generators disagree with PyYAML about which bare words are text.
        front = yaml.safe_dump(common | own, default_style='"', allow_unicode=True, sort_keys=False, width=10**6)
        return f"---\n{front}---\n\n![]({self.base_url or ''}/{image})\n\n{safe_markdown(article.markdown)}\n".encode()

    def _receipt(self, slug: str, path: Path) -> Receipt:
        url = f"{self.base_url}/posts/{slug}/" if self.base_url else None
        return Receipt(remote_id=slug, url=url, note=f"written to {path.relative_to(self.root).as_posix()}")
