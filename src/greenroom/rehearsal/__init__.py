"""The real loop and clients against local sandboxes, on simulated time."""
