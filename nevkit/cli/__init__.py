"""The `nev-bench` command. Each command is a module with `add_arguments` and `run`."""
