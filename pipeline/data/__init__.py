"""A project's stored work: opening it, reading it and changing it."""
