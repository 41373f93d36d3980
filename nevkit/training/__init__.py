"""From a benchmark's rows, and a teacher's answers, to training records."""
