"""Each module has a `main()` that prints its figures. None is a test."""
