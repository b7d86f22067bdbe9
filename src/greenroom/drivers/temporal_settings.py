"""Where Temporal is, and how much one worker takes on."""

from typing import Annotated

from pydantic import Field

from greenroom.core.settings import Env, Settings


class WorkerSettings(Settings):
    address: Annotated[str, Env("TEMPORAL_ADDRESS")] = "127.0.0.1:7233"
    """The Temporal server, as host:port."""
    namespace: Annotated[str, Env("TEMPORAL_NAMESPACE")] = "default"
    """The Temporal namespace."""
    tls: Annotated[bool, Env("TEMPORAL_TLS")] = False
    """Whether to reach Temporal over TLS. With TEMPORAL_API_KEY it always is."""
    slots: Annotated[int, Env("GREENROOM_WORKER_SLOTS")] = Field(default=50, ge=2)
    """How many characters one worker thinks for at once, and how many accounts it delivers for."""
