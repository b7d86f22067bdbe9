"""A blog: articles with header images, their sharing, and the moderation of comments."""
