"""Notice, choose, check: the thinking half of the loop, and the drivers of both halves."""
