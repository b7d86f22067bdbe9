"""The control room: pages and an HTTP API over `operations`."""
