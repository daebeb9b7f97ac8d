"""Machine answers in a project: a lower tier, kept apart from people's."""
