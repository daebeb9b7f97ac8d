"""Machines' scores for people to read."""
