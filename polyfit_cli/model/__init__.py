"""A fitted curve on its own: its predictions, its equation, its file and its exported code."""
