"""MiniWoB++: its episodes, and the labelled steps of the solved ones."""
