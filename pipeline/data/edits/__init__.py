"""Changes to people's work. Each is one transaction: it happens whole or not at all."""
