"""Everything that leaves: approval, delivery, reconciliation and the journal."""
