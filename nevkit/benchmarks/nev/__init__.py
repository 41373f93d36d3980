"""nev-bench: its held-out steps, and the Mind2Web steps that it lists."""
