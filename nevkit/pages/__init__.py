"""Web pages: parsing them, and reading them as a System One model sees them."""
