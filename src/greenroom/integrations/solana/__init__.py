"""Trading on Solana through Jupiter, on paper unless the owner says otherwise."""
