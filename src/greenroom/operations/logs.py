"""The log file: rotated, private and free of secrets."""

import logging
from logging.handlers import RotatingFileHandler
from pathlib import Path

from greenroom.character.secrets import Redactor

FILE_NAME = "greenroom.log"


class _Scrubbing(logging.Formatter):
    def __init__(self, redactor: Redactor) -> None:
        super().__init__("%(asctime)s %(levelname)s %(name)s: %(message)s")
        self._redactor = redactor

    def format(self, record: logging.LogRecord) -> str:
        return self._redactor.scrub(super().format(record))


def log_to(folder: Path, redactor: Redactor) -> None:
    handler = RotatingFileHandler(folder / FILE_NAME, maxBytes=2_000_000, backupCount=3, encoding="utf-8")
    handler.setFormatter(_Scrubbing(redactor))
    logging.getLogger().addHandler(handler)
    logging.getLogger("greenroom").setLevel(logging.INFO)
