"""What an event says, how it is stored, and the feeds that news comes from."""
