"""What the stand-ins for social networks share: a server, faults, a world and its residents."""
