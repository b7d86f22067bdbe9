"""The control room: pages and an HTTP API over the operations in `app`."""
