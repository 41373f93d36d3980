"""System One: typed questions, their answers, and how both are graded."""
