"""What is made of scores: comparisons, calibration, audits, leaderboards and reports."""
