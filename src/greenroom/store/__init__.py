"""Tables, migrations and leases."""
