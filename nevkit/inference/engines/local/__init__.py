"""A `transformers` model in this process. Only here is torch imported, and only when it is used."""
