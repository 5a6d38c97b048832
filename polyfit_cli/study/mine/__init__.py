"""Check a user's own solver against the optimum."""
