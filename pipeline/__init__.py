"""Categorize a large pile of short texts from a few well-chosen labels."""
