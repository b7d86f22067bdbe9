"""The vocabulary shared by the engine and every integration."""
