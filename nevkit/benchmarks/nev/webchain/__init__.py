"""WebChain's traces as labelled steps for training, converted on the user's machine."""
