"""The log file: rotated, private and free of secrets."""

import logging
import sys
from io import TextIOWrapper
from logging.handlers import RotatingFileHandler
from pathlib import Path

from greenroom.character.home import PRIVATE_FILE
from greenroom.character.secrets import Redactor
from greenroom.core.text import printable

FILE_NAME = "greenroom.log"
MAX_BYTES = 2_000_000
OLD_FILES = 3


class _Scrubbing(logging.Formatter):
    def __init__(self, redactor: Redactor) -> None:
        super().__init__("%(asctime)s %(levelname)s %(name)s: %(message)s")
        self._redactor = redactor

    def format(self, record: logging.LogRecord) -> str:
        # Indented, so that a stranger's text cannot pass for a record of its own.
        return self._redactor.scrub(printable(super().format(record))).replace("\n", "\n    ")


class _PrivateFile(RotatingFileHandler):
    def _open(self) -> TextIOWrapper:
        Path(self.baseFilename).touch(mode=PRIVATE_FILE)
        return super()._open()

    def handleError(self, record: logging.LogRecord) -> None:
        """Drops the line. A full disk is reported once, by the database, not with a traceback for each line."""
        if not isinstance(sys.exception(), OSError):
            super().handleError(record)


def log_to(folder: Path, redactor: Redactor, level: str = "INFO") -> logging.Handler:
    """Starts the log file. Libraries add only their warnings: their lower levels quote addresses and headers."""
    handler = _PrivateFile(folder / FILE_NAME, maxBytes=MAX_BYTES, backupCount=OLD_FILES, encoding="utf-8")
    handler.setFormatter(_Scrubbing(redactor))
    handler.setLevel(level)
    logging.getLogger().addHandler(handler)
    logging.getLogger("greenroom").setLevel(level)
    return handler
