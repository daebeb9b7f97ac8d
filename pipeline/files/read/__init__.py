"""From a source to queries, answers and categories."""
