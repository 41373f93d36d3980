"""Asking an engine for every row, with each answer saved as it arrives."""
