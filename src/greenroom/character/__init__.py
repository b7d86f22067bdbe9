"""Characters, their files, and the home that holds them."""
