"""Research: Wikipedia, and pages on the domains that the owner allows."""
