"""XP, levels, the shop, badges, loops, and where a character spends its own time."""
