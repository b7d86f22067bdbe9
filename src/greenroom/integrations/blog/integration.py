"""The blog, as the engine sees it."""

from typing import TYPE_CHECKING, Any

from greenroom.core.errors import GreenroomError
from greenroom.core.http import Http
from greenroom.core.integration import Connection, Context, Integration, Painter, Profile, Sandbox, Secrets, Stage
from greenroom.integrations.blog.settings import API_KEY, BlogSettings
from greenroom.integrations.blog.tools import TOOLS

if TYPE_CHECKING:
    from greenroom.integrations.blog.images.local import Diffuser


class Blog(Integration[BlogSettings]):
    name = "blog"
    section = BlogSettings
    tools = TOOLS
    credentials = (API_KEY,)
    other_keys = ("FAL_API_KEY",)
    env_example = """
        # --- A blog with an API, and its pictures. A folder of Markdown (`blog.folder`) needs no key.
        # BLOG_API_URL=
        # BLOG_API_KEY=
        # FAL_API_KEY="""

    def __init__(self) -> None:
        self._diffusers: dict[str, Diffuser] = {}

    def identity(self, profile: Profile, settings: BlogSettings, secrets: Secrets) -> str | None:
        if settings.folder:
            return f"folder {settings.folder}"
        return settings.api_url if secrets(API_KEY) else None

    def connect(self, context: Context[BlogSettings]) -> Connection:
        from greenroom.integrations.blog.connection import BlogConnection

        if not context.settings.folder and not (context.secrets(API_KEY) or "").isascii():
            raise GreenroomError(f"{API_KEY} holds a character that no key has. Copy it again.")
        return BlogConnection(context, self._diffuser_for)

    def painter(self, context: Context[BlogSettings]) -> Painter | None:
        from greenroom.integrations.blog.images.illustrator import Illustrator

        return Illustrator(context, self._diffuser_for).painter

    def _diffuser_for(self, model: str) -> "Diffuser":
        from greenroom.integrations.blog.images.local import Diffuser

        return self._diffusers.setdefault(model, Diffuser(model))

    def sandbox(self, stage: Stage) -> Sandbox:
        from greenroom.integrations.blog.sandbox.server import BlogSandbox

        return BlogSandbox(stage, Blog())

    def server(self, environment: Secrets, http: Http) -> Any:
        from greenroom.integrations.blog.images.proxy import Proxy

        return Proxy.named_in(environment, http).app
