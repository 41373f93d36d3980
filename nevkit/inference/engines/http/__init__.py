"""System One and OpenAI-compatible endpoints."""
