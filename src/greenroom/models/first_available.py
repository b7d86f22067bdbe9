"""Several models that stand in for each other, as free ones must: each is often busy or withdrawn."""

from collections.abc import Sequence
from contextlib import suppress

from greenroom.models.backend import Backend, Completion, ModelDown, Request


class FirstAvailable:
    """Keeps to the one that answered last, since a refused call can count against a free quota too."""

    def __init__(self, backends: Sequence[Backend]) -> None:
        self._backends = list(backends)

    async def complete(self, request: Request) -> Completion:
        *earlier, last = self._backends
        for backend in earlier:
            with suppress(ModelDown):
                return await backend.complete(request)
            self._backends.remove(backend)
            self._backends.append(backend)
        return await last.complete(request)
