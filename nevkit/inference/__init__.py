"""Getting predictions: the engines, and the run that asks them."""
