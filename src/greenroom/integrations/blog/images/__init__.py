"""Header images, and the proxy that shares one GPU."""
