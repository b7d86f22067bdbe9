import asyncio
import io
import json
from dataclasses import dataclass
from importlib.util import find_spec

import httpx2
import pytest
from PIL import Image

from greenroom.core.http import Http
from greenroom.core.integration import Context
from greenroom.integrations.blog.images import pictures
from greenroom.integrations.blog.images.illustrator import Illustrator
from greenroom.integrations.blog.images.local import Diffuser, Order
from greenroom.integrations.blog.images.proxy import Proxy
from greenroom.integrations.blog.settings import BlogSettings

FAL = {"FAL_API_KEY": "fal-key-for-this-test"}
RED = pictures.encoded(Image.new("RGB", (64, 36), "red"), "PNG")
BLACK = pictures.encoded(Image.new("RGB", (64, 36)), "PNG")
needs_the_extra = pytest.mark.skipif(not find_spec("diffusers"), reason="the images extra is not installed")


@dataclass
class Purse:
    dollars: float = 1.0

    async def charge(self, dollars):
        fits = dollars <= self.dollars
        self.dollars -= dollars * fits
        return fits


def illustrator(folder, answer=None, secrets=FAL, purse=None, **images):
    http = Http(httpx2.MockTransport(answer) if answer else None)
    settings = BlogSettings(images=images)
    return Illustrator(
        Context(None, settings, secrets.get, purse or Purse(), None, None, http, folder, folder), Diffuser
    )


def opened(folder, illustration):
    return Image.open(folder / "media" / illustration.name)


def fal(asked, file=RED, url="https://v3.fal.media/files/a.png", **more):
    def answer(request):
        asked.append(request)
        result = {"images": [{"url": url}], **more}
        return httpx2.Response(200, json=result) if request.method == "POST" else httpx2.Response(200, content=file)

    return answer


async def test_fal_is_paid_for_and_its_key_goes_only_to_fal(tmp_path):
    asked, purse = [], Purse()
    made = await illustrator(tmp_path, fal(asked, RED + b"<?php"), purse=purse).illustrate("a red field", "Title")
    order, download = asked
    assert order.url == "https://fal.run/fal-ai/flux/schnell" and json.loads(order.content)["prompt"] == "a red field"
    assert order.headers["authorization"] == f"Key {FAL['FAL_API_KEY']}" and "authorization" not in download.headers
    assert opened(tmp_path, made).getpixel((5, 5))[0] > 250 and purse.dollars == pytest.approx(0.997)
    assert b"<?php" not in (tmp_path / "media" / made.name).read_bytes()


async def never(request):
    await asyncio.Event().wait()


@pytest.mark.parametrize(
    ("answer", "options", "why"),
    [
        (fal([], has_nsfw_concepts=[True]), {}, "flagged"),
        (fal([], BLACK), {}, "black"),
        (fal([], b"<html>"), {}, "the painter failed"),
        (fal([], images=[]), {}, "the painter failed"),
        (fal([], url="https://notfal.media/a.png"), {}, "only fal.media"),
        (fal([]), {"purse": Purse(0)}, "budget"),
        (lambda request: httpx2.Response(401), {}, "Check FAL_API_KEY"),
        (lambda request: httpx2.Response(403), {"proxy": True}, "Check OLLAMA_PROXY_API_KEY"),
        (never, {"timeout_seconds": 0.02}, "longer than 0.02 s"),
        (never, {"secrets": {}}, "no painter"),
    ],
)
async def test_a_failed_image_becomes_a_plain_one_and_says_why(tmp_path, answer, options, why):
    made = await illustrator(tmp_path, answer, **options).illustrate("a red field", "Title")
    assert made.remark.startswith("Plain image") and why in made.remark
    assert opened(tmp_path, made).size == (1024, 576)


@pytest.mark.parametrize("answer", [never, lambda request: httpx2.Response(200, html="<h1>Done</h1>")])
async def test_an_image_that_fal_may_have_billed_is_counted(tmp_path, answer):
    purse = Purse()
    made = await illustrator(tmp_path, answer, purse=purse, timeout_seconds=0.02).illustrate("a red field", "Title")
    assert made.remark.startswith("Plain image") and purse.dollars == pytest.approx(0.997)


@pytest.mark.parametrize(("url", "requests"), [("http://gpu.example.org:8000", 0), ("http://192.168.1.9:8000", 1)])
async def test_the_proxys_key_does_not_cross_the_internet_in_the_clear(tmp_path, url, requests):
    asked, secrets = [], {"OLLAMA_PROXY_API_KEY": "a-key-for-this-test"}
    painter = illustrator(tmp_path, fal(asked), secrets, proxy=True, proxy_url=url)
    made = await painter.illustrate("a red field", "Title")
    assert len(asked) == requests
    assert ("OLLAMA_PROXY_URL" in made.remark) == bool(painter.notices) == (not requests)


async def test_a_local_painter_that_cannot_load_gives_a_plain_image(tmp_path):
    (tmp_path / "empty").mkdir()
    made = await illustrator(tmp_path, local=True, model="empty").illustrate("a red field", "Title")
    assert ("could not paint" if find_spec("diffusers") else "the extra `images`") in made.remark
    assert opened(tmp_path, made).size == (1024, 576)


@pytest.fixture(scope="module")
def tiny_pipeline(tmp_path_factory):
    """SD-Turbo's architecture and scheduler, with a few thousand random weights."""
    import torch
    from diffusers import AutoencoderKL, EulerDiscreteScheduler, StableDiffusionPipeline, UNet2DConditionModel
    from transformers import CLIPTextConfig, CLIPTextModel, CLIPTokenizer

    torch.manual_seed(0)
    letters = [letter + end for letter in "abcdefghijklmnopqrstuvwxyz" for end in ("", "</w>")]
    vocabulary = {token: number for number, token in enumerate(["<|startoftext|>", "<|endoftext|>", *letters])}
    sizes = {"hidden_size": 8, "intermediate_size": 8, "num_attention_heads": 2, "num_hidden_layers": 1}
    small = {"layers_per_block": 1, "norm_num_groups": 2}
    pipeline = StableDiffusionPipeline(
        vae=AutoencoderKL(
            block_out_channels=[4] * 4,
            down_block_types=["DownEncoderBlock2D"] * 4,
            up_block_types=["UpDecoderBlock2D"] * 4,
            **small,
        ),
        unet=UNet2DConditionModel(
            sample_size=64,
            block_out_channels=[4, 8],
            down_block_types=["DownBlock2D"] * 2,
            up_block_types=["UpBlock2D"] * 2,
            cross_attention_dim=8,
            attention_head_dim=2,
            **small,
        ),
        text_encoder=CLIPTextModel(CLIPTextConfig(vocab_size=len(vocabulary), bos_token_id=0, eos_token_id=1, **sizes)),
        tokenizer=CLIPTokenizer(vocab=vocabulary, merges=[], model_max_length=77),
        scheduler=EulerDiscreteScheduler(timestep_spacing="trailing", steps_offset=1),
        safety_checker=None,
        feature_extractor=None,
        requires_safety_checker=False,
    )
    pipeline.save_pretrained(folder := tmp_path_factory.mktemp("pipeline"))
    return str(folder)


@needs_the_extra
async def test_diffusers_paints_by_prompt_and_seed(tiny_pipeline):
    paint = Diffuser(tiny_pipeline).paint
    orders = [("a fox", 1), ("a fox", 1), ("a fox", 2), ("the harbour", 1)]
    files = [await paint(Order(prompt=prompt, seed=seed, width=96, height=64)) for prompt, seed in orders]
    assert files[0] == files[1] and len(set(files)) == 3
    assert Image.open(io.BytesIO(files[0])).size == (96, 64)


@needs_the_extra
async def test_an_article_is_illustrated_locally_and_through_the_proxy(tmp_path, tiny_pipeline, serve):
    here = await illustrator(tmp_path, local=True, model=tiny_pipeline).illustrate("a fox", "Title")
    assert here.remark == "Image of: a fox" and opened(tmp_path, here).size == (768, 432)
    secrets = {"OLLAMA_PROXY_API_KEY": "a-key-for-this-test", "SD_MODEL": tiny_pipeline}
    url = serve(Proxy.named_in(secrets.get, Http()).app)
    there = await illustrator(tmp_path, secrets=secrets, proxy=True, proxy_url=url).illustrate("a fox", "Title")
    assert there.remark == "Image of: a fox" and opened(tmp_path, there).size == (1024, 576)
