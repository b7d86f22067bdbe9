"""Paints on this machine with diffusers."""

import asyncio
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from importlib import import_module
from typing import Any

from pydantic import BaseModel, Field

from greenroom.core.errors import Refused
from greenroom.core.extras import missing_extra
from greenroom.integrations.blog.images.pictures import HEIGHT, WIDTH, encoded


class Order(BaseModel):
    """One image, in the proxy's protocol. The bounds keep a client from exhausting the GPU."""

    prompt: str = Field(min_length=1, max_length=2000)
    negative_prompt: str | None = Field(default=None, max_length=2000)
    width: int = Field(default=WIDTH, ge=64, le=1536, multiple_of=8)
    height: int = Field(default=HEIGHT, ge=64, le=1536, multiple_of=8)
    num_inference_steps: int = Field(default=4, ge=1, le=50)
    guidance_scale: float = Field(default=0.0, ge=0, le=20)
    seed: int | None = Field(default=None, ge=0, lt=2**63)


def missing_painter() -> str | None:
    return missing_extra("images", "diffusers", "painting on this machine")


class Diffuser:
    """Loads its pipeline on first use, and paints one image at a time, off the event loop."""

    def __init__(self, model: str) -> None:
        self._model = model
        self._worker = ThreadPoolExecutor(1, "diffusers")

    async def paint(self, order: Order) -> bytes:
        """Returns a PNG."""
        if problem := missing_painter():
            raise Refused(problem)
        try:
            return await asyncio.get_running_loop().run_in_executor(self._worker, self._paint, order)
        except (ImportError, OSError, RuntimeError, ValueError) as error:
            raise Refused(f"{self._model} could not paint: {error}") from error

    @cached_property
    def _pipeline(self) -> Any:
        torch, diffusers = import_module("torch"), import_module("diffusers")
        device = "cuda" if torch.cuda.is_available() else "mps" if torch.backends.mps.is_available() else "cpu"
        precision = torch.float32 if device == "cpu" else torch.float16
        # Weights in any other format are pickles, which can run code.
        pipeline = diffusers.AutoPipelineForText2Image.from_pretrained(
            self._model, dtype=precision, use_safetensors=True
        )
        pipeline.set_progress_bar_config(disable=True)
        return pipeline.to(device)

    def _paint(self, order: Order) -> bytes:
        generator = None if order.seed is None else import_module("torch").Generator().manual_seed(order.seed)
        arguments = order.model_dump(exclude={"seed"}, exclude_none=True)
        return encoded(self._pipeline(**arguments, generator=generator).images[0], "PNG")
