"""Private talk between the owner's characters."""
