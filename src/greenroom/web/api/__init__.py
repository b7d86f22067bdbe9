"""The HTTP API. The page makes its changes through it too."""
