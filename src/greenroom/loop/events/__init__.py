"""Events: when they come, where news comes from, and what a character does about them."""
