"""Reading predictions, from files and objects, and joining them to their rows."""
