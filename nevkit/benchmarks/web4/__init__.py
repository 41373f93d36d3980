"""web4-bench: an engine answers questions about a site, and the page built from them is scored."""
