"""Whatever turns requests into predictions: endpoints, functions, local models and baselines."""
