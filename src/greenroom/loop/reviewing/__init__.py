"""The second call under `approval: reviewed`, which reads a text before it goes out."""
