"""YAML and overrides in, a validated and frozen Spec out."""
