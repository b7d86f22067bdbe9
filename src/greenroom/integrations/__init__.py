"""A folder for each outside service. They import only `core`, and nothing imports them."""
