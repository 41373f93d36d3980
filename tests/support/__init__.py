"""Servers and made-up data that tests share."""
