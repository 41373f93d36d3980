"""How far a score can be trusted. Everything here works on verdicts alone."""
