"""News, stories, mood shifts and prompted interactions."""
