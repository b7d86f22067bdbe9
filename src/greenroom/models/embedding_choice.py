"""The embedding model that a home chooses, brought to the standard model's size and scale."""

import math
from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from greenroom.character.environment import Environment
from greenroom.character.validation import from_environment, suggestion
from greenroom.core.errors import GreenroomError
from greenroom.core.settings import Env, Settings
from greenroom.models.embeddings import DIMENSIONS, MODEL, Embedder, LocalEmbedder, MiniLM, folder_of, unit

if TYPE_CHECKING:
    from greenroom.models.embeddings import Vectors

MULTILINGUAL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
_OFFERED = {"english": MODEL, "multilingual": MULTILINGUAL}
_UNRELATED_COSINE = 0.05
_UNRELATED_TEXTS = (
    "The ferry was late again this morning.",
    "How do I reset a forgotten password?",
    "Ada: I finally finished knitting that scarf, and my sister loves it!",
    "Interest rates rose for the third quarter in a row",
    "Notes on garbage collection in long-running servers",
    "What did you think of the second act?",
    "Simmer the lentils for twenty minutes, then add salt.",
    "Is an agent conscious if it only remembers what it wrote down?",
    "Thanks, that was kind of you.",
    "The goalkeeper was sent off before half time.",
    "Saturn's moons, seen through a cheap telescope",
    "When did Tom move house?",
    "My knee hurts whenever I climb stairs, so I booked a doctor.",
    "gardening, bees, compost",
    "The treaty ended a war that had lasted thirty years.",
    "Version 2.4 drops the old config format. Run the upgrade command first.",
)


class EmbeddingSettings(Settings):
    model: Annotated[str, Env("GREENROOM_EMBEDDING_MODEL")] = "english"
    """`english`, `multilingual`, or the repository or folder of a sentence-transformers model of the BERT kind."""


class _Levelled:
    """A model whose cosines mean what the standard model's do, so that one set of thresholds serves all.

    Models differ most in how alike they find unrelated texts: 0.1 for some, 0.8 for others. That comes of a part
    which all their vectors share, and so much of it is taken away as the standard model lacks.
    """

    def __init__(self, embed: Callable[[str], "Vectors"]) -> None:
        import numpy as np

        self._embed = embed
        samples = unit(np.array([*map(embed, _UNRELATED_TEXTS)]))
        count, size = samples.shape
        usual = max(float(((samples @ samples.T).sum() - count) / (count * (count - 1))), _UNRELATED_COSINE)
        kept = math.sqrt(_UNRELATED_COSINE * max(1 - usual, 0) / ((1 - _UNRELATED_COSINE) * usual))
        self._shared = (1 - kept) * samples.mean(axis=0)
        # A fixed random rotation keeps cosines when it pads, and nearly keeps them when it shortens.
        square = np.random.RandomState(0).standard_normal((max(size, DIMENSIONS),) * 2)
        self._resizing = np.eye(size) if size == DIMENSIONS else np.linalg.qr(square)[0][:size, :DIMENSIONS]

    def __call__(self, texts: Sequence[str]) -> "Vectors":
        import numpy as np

        rows = np.array([*map(self._embed, texts)]).reshape(-1, len(self._shared))
        return unit(((unit(rows) - self._shared) @ self._resizing).astype(np.float32))


@cache
def _model(name: str) -> _Levelled:
    from greenroom.models.sentence_bert import FILES, SentenceBert, read_config

    if not (folder := Path(name)).is_absolute():
        read_config(folder_of(name, FILES[:1]))  # refuses before the weights come
        folder = folder_of(name, FILES)
    return _Levelled(SentenceBert(folder).embed)


class OtherEmbedder(LocalEmbedder):
    """A model other than the standard one, by its repository or the absolute path of its folder."""

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self.standard: Embedder = MiniLM()

    def _load(self) -> _Levelled:
        return _model(self.name)


def chosen_embedder(environment: Environment) -> Embedder:
    choice = from_environment(EmbeddingSettings, environment).model
    if (name := _OFFERED.get(choice.casefold(), choice)) == MODEL:
        return MiniLM()
    if (folder := (environment.folder or Path()) / Path(name).expanduser()).is_dir():
        return OtherEmbedder(str(folder.resolve()))
    if name.count("/") != 1 or not name[0].isalnum():
        raise GreenroomError(
            f"GREENROOM_EMBEDDING_MODEL in .env or the environment: `{choice}` is not english, multilingual, "
            f"a folder, or a repository such as {MULTILINGUAL}.{suggestion(choice, _OFFERED)}"
        )
    return OtherEmbedder(name)
