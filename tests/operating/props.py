from pathlib import Path

from starlette.applications import Starlette
from starlette.responses import JSONResponse
from starlette.routing import Route

ROOT = Path(__file__).parents[2]
WITHOUT_EMBEDDINGS = {"memory": False, "ranking": False}
ONE_COMMENT = {
    "approval": "auto",
    "approval_seconds": 0,
    "sessions": {"steps": 1},
    "posting": {"enabled": False},
    "disabled_tools": ["upvote_post"],
    "moltbook": {"comments_per_day": 1},
    **WITHOUT_EMBEDDINGS,
}


def contents(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


def ollama(*names):
    """Stands in for an Ollama that has these models."""

    async def tags(request):
        return JSONResponse({"models": [{"name": name} for name in names]})

    async def chat(request):
        if (name := (await request.json())["model"]) not in names:
            return JSONResponse({"error": f"model '{name}' not found"}, 404)
        return JSONResponse({"message": {"content": '{"ready": true}'}})

    return Starlette(routes=[Route("/api/tags", tags), Route("/api/chat", chat, methods=["POST"])])
