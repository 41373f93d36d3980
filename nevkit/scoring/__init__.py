"""From predictions to a result: verdicts first, summary second."""
