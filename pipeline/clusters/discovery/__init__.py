"""Proposing categories for the queries that fit none, and splits and merges of those in the list."""
