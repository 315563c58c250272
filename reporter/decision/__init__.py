"""Who is acted on, what that earns, whether the advice is in doubt, and the list."""
