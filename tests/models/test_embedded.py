import asyncio
import json
import os
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import gguf
import numpy as np
import pytest
from huggingface_hub import constants, snapshot_download
from sqlalchemy import select
from tokenizers import Tokenizer

from greenroom.character.environment import Environment
from greenroom.core.http import Http
from greenroom.models.backend import CUT_OFF, Fault, ModelDown, Request
from greenroom.models.embedded.backend import Embedded
from greenroom.models.embedded.conversion import six_bits
from greenroom.models.embedded.files import gguf_file, place_of
from greenroom.models.providers import Providers
from greenroom.models.schema import strict_object
from greenroom.store.tables.models import traces

SMALL = "HuggingFaceTB/SmolLM2-135M-Instruct"
SCHEMA = strict_object({"answer": {"type": "string"}})
SYSTEM = "Answer briefly."


def asking(text, max_tokens=20, temperature=0.0):
    messages = [{"role": "system", "content": SYSTEM}, {"role": "user", "content": text}]
    return Request(messages, SCHEMA, max_tokens, temperature)


CAPITAL = asking("What is the capital of France?")


@pytest.fixture(autouse=True)
def one_thread(monkeypatch):
    """llama.cpp's threads spin while they wait for each other, which is ruinous beside other tests."""
    monkeypatch.setenv("OMP_NUM_THREADS", "1")


@pytest.fixture(scope="module")
def original():
    patterns = ["*.json", "*.jinja", "model*.safetensors"]
    return Path(snapshot_download(SMALL, allow_patterns=patterns, ignore_patterns=["*/*"]))


@pytest.fixture
def folder(original, tmp_path, monkeypatch):
    monkeypatch.setattr(constants, "HF_ASSETS_CACHE", str(tmp_path / "cache"))
    return shutil.copytree(original, tmp_path / "mine")


@pytest.fixture
def model(tmp_path):
    yield (model := Embedded(SMALL, tmp_path))
    model.close()


@pytest.mark.downloads
async def test_a_small_real_model_goes_through_the_loop(stage, tmp_path):
    settings = {"model": f"local:{SMALL}", "sessions": {"steps": 3, "free_share": 0}}
    theatre = stage(settings, resolve_model=Providers(Environment({}), Http(), tmp_path).resolve)
    await theatre.play(0.02)

    with theatre.runtime.database.reading() as tx:
        calls = tx.execute(select(traces)).all()
    assert len(calls) >= 3
    assert all(call.prompt_tokens > 100 and call.answer.startswith("{") for call in calls)
    assert any(call.problem is None for call in calls)
    published = {action.content for action in theatre.actions(state="published") if action.content}
    agent = theatre.moltbook.world.agents["wren"]
    assert published == {item.content for item in (*agent.posts, *agent.comments)}
    assert theatre.told("problem") == theatre.breaches() == []


@pytest.mark.downloads
async def test_tokens_are_counted_as_the_hubs_tokenizer_does_and_a_repeated_opening_is_cached(model, original):
    tokenizer = Tokenizer.from_file(str(original / "tokenizer.json")).compile()
    for text in ("In 2027 it's 1234.5 km,  isn't it?\n\n\tdef f(x): return x**2", "¿Qué tal? 你好 🦞 naïve"):
        answer = await model.complete(asking(text, max_tokens=2))
        chat = f"<|im_start|>system\n{SYSTEM}<|im_end|>\n<|im_start|>user\n{text}<|im_end|>\n<|im_start|>assistant\n"
        assert answer.prompt_tokens == len(tokenizer.encode(chat).ids)
        assert (answer.answer_tokens, answer.problem) == (2, CUT_OFF)
    assert 5 < answer.cached_tokens < answer.prompt_tokens


@pytest.mark.downloads
async def test_a_prompt_too_long_is_its_own_problem_and_nothing_is_printed(model, capfd):
    await model.complete(CAPITAL)
    capfd.readouterr()
    answer = await model.complete(asking("word " * 9000))
    assert answer.fault is Fault.PROMPT and "reads 8,192" in answer.problem
    assert "Paris" in json.loads((await model.complete(CAPITAL)).text)["answer"]
    assert capfd.readouterr() == ("", "")


@pytest.mark.downloads
async def test_each_start_writes_something_else(model):
    texts = set()
    for _ in range(3):
        texts.add((await model.complete(asking("Invent a story.", temperature=2.0))).text)
        model.close()
    assert len(texts) > 1


@pytest.mark.downloads
async def test_the_engine_ends_with_an_abandoned_call_and_comes_back_after_a_crash(model):
    await model.complete(CAPITAL)
    first = model._engine.process
    with pytest.raises(TimeoutError):
        await asyncio.wait_for(model.complete(asking("word " * 8000)), 0.3)
    assert first.poll() is not None

    await model.complete(CAPITAL)
    call = asyncio.create_task(model.complete(asking("word " * 8000)))
    await asyncio.sleep(0.3)
    model._engine.process.kill()
    assert (await call).fault is Fault.UNCLEAR
    assert "Paris" in (await model.complete(CAPITAL)).text


@pytest.mark.downloads
async def test_a_folder_is_converted_once_and_its_gguf_file_can_be_named(folder, tmp_path, capfd):
    place = place_of("mine", tmp_path)
    place.parent.mkdir(parents=True)
    place.with_name("partial").write_text("left by a process that was killed")
    with ThreadPoolExecutor(2) as both:
        assert set(both.map(gguf_file, ["mine", "mine"], [tmp_path, tmp_path])) == {place}
    assert capfd.readouterr().err.count("Converting") == 1

    place.rename(tmp_path / "small.gguf")
    assert "Paris" in (await Embedded("small.gguf", tmp_path).complete(CAPITAL)).text
    os.utime(folder / "model.safetensors", (0, 0))
    assert place_of("mine", tmp_path) != place


@pytest.mark.downloads
async def test_weights_cut_short_are_named(folder, tmp_path):
    os.truncate(folder / "model.safetensors", 1_000_000)
    with pytest.raises(ModelDown, match="safetensors is cut short"):
        await Embedded("mine", tmp_path).complete(CAPITAL)
    assert not place_of("mine", tmp_path).exists()


@pytest.mark.parametrize(
    ("name", "content", "words"),
    [
        ("odd/config.json", '{"model_type": "mamba"}', "the architecture mamba.*Name a GGUF file"),
        ("odd/config.json", '{"model_type": "llama", "rope_scaling": {"type": "yarn"}}', "rope scaling"),
        ("odd/notes.txt", "", "without config.json"),
        ("odd.gguf", "This is no model.", "invalid magic"),
        ("missing.gguf", None, "there is no model at"),
    ],
)
async def test_what_cannot_be_loaded_says_why(tmp_path, monkeypatch, name, content, words):
    monkeypatch.setattr(constants, "HF_ASSETS_CACHE", str(tmp_path / "cache"))
    if content is not None:
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(content)
    with pytest.raises(ModelDown, match=words):
        await Embedded(name.partition("/")[0], tmp_path).complete(CAPITAL)


def test_six_bit_weights_read_back_as_they_were():
    weights = np.random.default_rng(0).normal(0, 0.02, (8, 512)).astype(np.float32)
    weights[0], weights[1, :16], weights[2] = 0, 0, 1e-12
    read = gguf.dequantize(six_bits(weights), gguf.GGMLQuantizationType.Q6_K)
    assert (read - weights).std() < 0.02 * weights.std()
