"""The manual of an invented backup tool, and ways to look into a character's notes."""

import numpy as np

from greenroom.app.notes import Notes
from greenroom.core.keywords import terms
from greenroom.models.embeddings import DIMENSIONS

INSTALL = """# Installing

Kelpie runs on Linux and needs Python 3.11. Install it like this:

```sh
pip install kelpie

kelpie init --quiet
```
"""
SETTINGS = """# Settings

## Server

| Setting | Default | Meaning |
|---|---|---|
| `listen_port` | 7410 | Where the dashboard listens |
| `keepDays` | 14 | How long snapshots are kept |

## Pausing

Stop all copying with `kelpie pause NAME`.
"""
DOCS = {"docs/install.md": INSTALL, "docs/guide/settings.md": SETTINGS}


class Counting:
    """Embeds a text as the bag of its words, and keeps what it was given."""

    problem = None

    def __init__(self, name="bag of words"):
        self.name, self.standard, self.texts = name, self, []

    async def embed(self, texts):
        self.texts += texts
        rows = np.zeros((len(texts), DIMENSIONS), np.float32)
        for row, text in zip(rows, texts, strict=True):
            for term in terms(text):
                row += np.random.default_rng(term).standard_normal(DIMENSIONS)
        return rows / np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), 1e-9)


def notes_of(theatre):
    return Notes(theatre.runtime, "wren")


async def best(theatre, question):
    return next(iter(await notes_of(theatre).search(question)), None)


def pdf(*pages):
    """A PDF whose pages are lines of (font, size, text), with F1 for prose and F2 for code."""
    fonts = b"".join(
        b"/F%d<</Type/Font/Subtype/Type1/BaseFont/%s>>" % each for each in enumerate((b"Helvetica", b"Courier"), 1)
    )
    kids = " ".join(f"{3 + 2 * at} 0 R" for at in range(len(pages)))
    objects = [b"<</Type/Catalog/Pages 2 0 R>>", f"<</Type/Pages/Count {len(pages)}/Kids[{kids}]>>".encode()]
    for lines in pages:
        top, stream = 760, ""
        for font, size, text in lines:
            top -= size + 2
            stream += f"BT /{font} {size} Tf 60 {top} Td ({text}) Tj ET\n"
        page = b"<</Type/Page/Parent 2 0 R/MediaBox[0 0 600 800]/Contents %d 0 R/Resources<</Font<<%s>>>>>>"
        objects += [page % (len(objects) + 2, fonts), f"<</Length {len(stream)}>>stream\n{stream}endstream".encode()]
    body = b"".join(b"%d 0 obj\n%s\nendobj\n" % each for each in enumerate(objects, 1))
    return b"%PDF-1.4\n" + body + b"trailer<</Root 1 0 R>>\n%%EOF"
