"""One self-contained HTML page of scores and mistakes."""
