"""Several models that stand in for each other, as free ones must: each is often busy or withdrawn."""

from collections.abc import Sequence

from greenroom.models.backend import Backend, Completion, Fault, ModelDown, Request


class FirstAvailable:
    """Keeps to the one that answered last, since a refused call can count against a free quota too."""

    def __init__(self, backends: Sequence[Backend]) -> None:
        self._backends = list(backends)

    async def complete(self, request: Request) -> Completion:
        *earlier, last = self._backends
        for backend in earlier:
            try:
                completion = await backend.complete(request)
            except ModelDown:
                completion = None
            if not completion or completion.fault is Fault.UNCLEAR:
                self._backends.remove(backend)
                self._backends.append(backend)
            # A call that may have been billed has to be counted before another is made.
            if completion and not (completion.fault is Fault.UNCLEAR and (completion.is_free or request.is_probe)):
                return completion
        return await last.complete(request)
