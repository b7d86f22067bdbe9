"""X: posts, threads and answers to mentions, over API v2."""
