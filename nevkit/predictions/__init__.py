"""Predictions in every form as one; choosing rows; and joining the two."""
