"""The folders and `.env` keys of the programs that Greenroom replaces."""
