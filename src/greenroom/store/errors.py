"""Failures of the database."""

from greenroom.core.errors import GreenroomError


class StorageError(GreenroomError):
    """Nothing can be recorded, so nothing may be sent."""


class ConnectionLost(StorageError):
    """The server cannot be reached, and the transaction surely had no effect."""
