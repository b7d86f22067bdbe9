class NoEmbedder:
    """As when the embedding model cannot be loaded, but without the complaint."""

    name, problem = "", None

    @property
    def standard(self):
        return self

    async def embed(self, texts):
        return None
