"""Flow Skills: tasks of several steps, on the site that ships here or on the user's own."""
