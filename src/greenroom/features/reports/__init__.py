"""What goes into a mailed report, and how it looks."""
