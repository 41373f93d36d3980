"""The only code that imports Playwright. It needs the `browser` extra."""
