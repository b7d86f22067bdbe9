from pathlib import Path

from starlette.applications import Starlette
from starlette.responses import JSONResponse
from starlette.routing import Route

from tests.outbox import test_real_processes

ROOT = Path(__file__).parents[2]
WITHOUT_EMBEDDINGS = {"memory": False, "ranking": False}
ONE_COMMENT = test_real_processes.ONE_COMMENT | WITHOUT_EMBEDDINGS


def contents(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


def ollama(*names):
    """Stands in for an Ollama that has these models."""

    async def tags(request):
        return JSONResponse({"models": [{"name": name} for name in names]})

    async def chat(request):
        if (name := (await request.json())["model"]) not in names:
            return JSONResponse({"error": f"model '{name}' not found"}, 404)
        return JSONResponse({"message": {"content": '{"action": {"tool": "pass"}}'}})

    return Starlette(routes=[Route("/api/tags", tags), Route("/api/chat", chat, methods=["POST"])])
