"""Social networks. Each translates between its service and the social kit."""
