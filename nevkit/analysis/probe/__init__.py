"""Asking a model the same rows again with one thing changed."""
