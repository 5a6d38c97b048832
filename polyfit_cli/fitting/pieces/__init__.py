"""Fits whose candidates differ in their pieces as well as their order, or must meet a tolerance."""
