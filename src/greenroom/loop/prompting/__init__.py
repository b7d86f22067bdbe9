"""What a step shows the model. All of the engine's wording is in the templates here."""
