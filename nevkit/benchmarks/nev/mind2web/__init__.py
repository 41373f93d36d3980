"""Mind2Web's steps as nev-bench records, rebuilt on the user's machine from lists of IDs."""
