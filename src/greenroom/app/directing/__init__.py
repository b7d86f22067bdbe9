"""What the owner can do with a draft beyond yes or no: time it, redo it, illustrate it, write it, delete it."""
