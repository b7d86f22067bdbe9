"""Erases a deleted post, or forgets a person, with all that was drawn from them. Both follow `store.derivations`."""
