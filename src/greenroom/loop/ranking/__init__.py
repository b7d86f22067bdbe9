"""Which finds are worth a model call."""
