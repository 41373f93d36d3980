"""The baseline `scripted`: a script for each task, that sees one request at a time."""
