"""Showing results and views, as plain text, HTML, Markdown or CSV."""
