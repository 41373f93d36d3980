"""WCI: one goal on one page, shown to a model in five ways."""
