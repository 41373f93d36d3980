"""`generate`: labelled steps from crawls and saved pages, by a rule."""
