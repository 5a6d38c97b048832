"""The pipeline: a Spec in, Results out. Start at pipeline.py."""
