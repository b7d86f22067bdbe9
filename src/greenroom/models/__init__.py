"""Language models: a file per back end, the daily budget, and traces."""
