"""`train`: from labelled rows to a calibrated model in a standard folder."""
