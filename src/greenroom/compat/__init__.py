"""All that knows another program."""
