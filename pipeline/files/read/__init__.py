"""From a table to queries, answers, categories and keywords."""
