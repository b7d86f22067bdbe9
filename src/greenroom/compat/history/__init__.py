"""What a predecessor did and learned. It lies below `importers` because `run` needs it in that folder too."""
