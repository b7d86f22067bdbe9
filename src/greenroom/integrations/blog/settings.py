"""The `blog` section."""

from pathlib import Path
from typing import Annotated, Literal, Self
from urllib.parse import urlsplit

from pydantic import AfterValidator, Field, model_validator

from greenroom.core.http import is_confidential
from greenroom.core.settings import Env, Section, Settings

API_KEY = "BLOG_API_KEY"
FAL_KEY = "FAL_API_KEY"
PROXY_KEY = "OLLAMA_PROXY_API_KEY"
IMAGE_MODEL = "stabilityai/sd-turbo"


def _address(url: str) -> str:
    parts = urlsplit(url := url.strip().rstrip("/"))
    if parts.scheme not in ("http", "https") or not parts.hostname or parts.query or parts.port == 0:
        raise ValueError("expected an address such as https://blog.example.org")
    return url


def _encrypted(url: str) -> str:
    if not is_confidential(url):
        raise ValueError("the blog's key is sent only over https, or to this machine or a private address")
    return url


Address = Annotated[str, AfterValidator(_address)]


class ImageSettings(Settings):
    local: Annotated[bool, Env("USE_STABLE_DIFFUSION_LOCAL")] = False
    """Paints on this machine, which needs the `images` extra. Outranks the proxy and fal.ai."""
    model: Annotated[str, Env("SD_MODEL")] = IMAGE_MODEL
    """The hub id or folder of the diffusers pipeline for local images."""
    proxy: Annotated[bool, Env("USE_SD_PROXY")] = False
    """Asks `greenroom proxy` for images, with OLLAMA_PROXY_API_KEY. Outranks fal.ai."""
    proxy_url: Annotated[Address, Env("OLLAMA_PROXY_URL")] = "http://localhost:8000"
    """Where the proxy listens."""
    fal: bool = True
    """Buys images from fal.ai when FAL_API_KEY is set."""
    fal_model: str = Field(default="fal-ai/flux/schnell", pattern=r"^[\w-]+(/[\w.-]+)+$")
    """The model at fal.ai."""
    fal_dollars: float = Field(default=0.003, ge=0)
    """The price of one image at fal.ai, counted against the daily budget."""
    timeout_seconds: float = Field(default=300, gt=0)
    """After this long, the article gets a plain image."""

    def is_in_use(self, name: str) -> bool:
        return self.proxy or name != "proxy_url"


class BlogSettings(Section):
    folder: str | None = None
    """The root of a Hugo or Jekyll site, relative to the home. Outranks `api_url`."""
    generator: Literal["hugo", "jekyll"] = "hugo"
    """Decides where in `folder` articles and images go."""
    api_url: Annotated[Annotated[Address, AfterValidator(_encrypted)] | None, Env("BLOG_API_URL")] = None
    """The folder of the PHP blog's API, which is sent BLOG_API_KEY."""
    base_url: Annotated[Address | None, Env("BLOG_BASE_URL")] = None
    """Where readers find the blog. A folder's articles are shared only when this is set."""
    articles_per_day: int = Field(default=2, ge=0, le=24)
    """The most articles in any 24 hours."""
    words: int = Field(default=300, ge=50, le=2000)
    """The length that the model is asked for."""
    min_length: int = Field(default=120, ge=20)
    """An article of fewer characters is refused."""
    moderation_minutes: float = Field(default=30, ge=1)
    """Time between looks for comments and key requests."""
    images: ImageSettings = ImageSettings()

    def root(self, home: Path) -> Path:
        return (home / Path(self.folder or "").expanduser()).absolute()

    @model_validator(mode="after")
    def _reachable_length(self) -> Self:
        if self.min_length > 6 * self.words:
            raise ValueError(f"{self.words} words rarely reach a min_length of {self.min_length:,}. Raise `words`")
        return self
