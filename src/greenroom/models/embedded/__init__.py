"""A model that runs on this machine's CPU in llama.cpp, from the Hugging Face hub, a folder or a GGUF file."""
