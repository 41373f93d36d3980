"""Small encoders as engines: what they read of a request, and how they score its options."""
