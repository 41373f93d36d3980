"""The logic behind `nev_bench`, `web4_bench` and `wci_bench`. Nothing in here is public."""

__version__ = "0.1.0"
