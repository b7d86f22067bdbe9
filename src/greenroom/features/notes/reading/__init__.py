"""A reader for each kind of document. Each loads its parser, so they are imported on first use."""
