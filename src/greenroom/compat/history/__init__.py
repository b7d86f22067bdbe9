"""What a predecessor did and learned. It lies below `importing` because `run` needs it in that folder too."""
