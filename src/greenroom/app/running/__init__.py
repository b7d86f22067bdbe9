"""What goes on beside the loop during a run."""
