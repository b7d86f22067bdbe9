"""What every social network shares. A network translates; this package decides."""
