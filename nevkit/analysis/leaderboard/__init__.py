"""Published results beside the user's runs."""
