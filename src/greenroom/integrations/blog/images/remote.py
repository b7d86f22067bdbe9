"""Painters on other machines: a proxy, and fal.ai."""

from urllib.parse import urlsplit

from pydantic import AliasPath, BaseModel, Field

from greenroom.core.errors import NotSent, Refused
from greenroom.core.http import Reply, is_confidential
from greenroom.core.integration import Context
from greenroom.core.text import one_line
from greenroom.integrations.blog.images.local import Order
from greenroom.integrations.blog.images.pictures import from_data_uri
from greenroom.integrations.blog.settings import FAL_KEY, PROXY_KEY, BlogSettings

FAL_HOST = "fal.run"
FAL_FILES = "fal.media"
EXPOSED = "the proxy's key goes only over https, or to a private address. Check OLLAMA_PROXY_URL in .env."


class _Painted(BaseModel):
    data_uri: str


class _FalResult(BaseModel):
    url: str = Field(validation_alias=AliasPath("images", 0, "url"))
    has_nsfw_concepts: list[bool] = []


def _accepted(reply: Reply, service: str, key_name: str) -> Reply:
    if reply.status == 200:
        return reply
    detail = reply.json.get("detail", "") if isinstance(reply.json, dict) else ""
    advice = f" Check {key_name} in .env." if reply.status in (401, 403) else ""
    raise Refused(f"{service} answered {reply.status} ({one_line(str(detail), 200) or 'no reason given'}).{advice}")


async def from_proxy(context: Context[BlogSettings], prompt: str) -> bytes:
    settings = context.settings.images
    if not is_confidential(settings.proxy_url):
        raise Refused(EXPOSED)
    reply = await context.http.request(
        "POST",
        f"{settings.proxy_url}/api/generate-image",
        headers={"X-API-Key": context.secrets(PROXY_KEY) or ""},
        json=Order(prompt=prompt).model_dump(exclude_none=True),
        seconds=settings.timeout_seconds,
    )
    return from_data_uri(_Painted.model_validate(_accepted(reply, "the proxy", PROXY_KEY).json).data_uri)


async def from_fal(context: Context[BlogSettings], prompt: str) -> bytes:
    settings, http = context.settings.images, context.http
    if not await context.engine.charge(settings.fal_dollars):
        raise NotSent("today's budget has no room for an image from fal.ai")
    reply = await http.request(
        "POST",
        f"https://{FAL_HOST}/{settings.fal_model}",
        headers={"Authorization": f"Key {context.secrets(FAL_KEY)}"},
        json={
            "prompt": prompt,
            "image_size": "landscape_16_9",
            "num_inference_steps": 4,
            "num_images": 1,
            "enable_safety_checker": True,
        },
        seconds=settings.timeout_seconds,
    )
    result = _FalResult.model_validate(_accepted(reply, "fal.ai", FAL_KEY).json)
    if any(result.has_nsfw_concepts):
        raise Refused("fal.ai's safety checker flagged the image")
    url = result.url
    if url.startswith("data:"):
        return from_data_uri(url)
    parts = urlsplit(url)
    if parts.scheme != "https" or not f".{parts.hostname}".endswith(f".{FAL_FILES}"):
        raise Refused(f"fal.ai put the image at {parts.hostname}, and only {FAL_FILES} is fetched from")
    return _accepted(await http.request("GET", url), FAL_FILES, FAL_KEY).body
