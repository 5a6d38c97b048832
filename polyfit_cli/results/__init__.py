"""What a run produces: tables, a model, and what its figures show."""
