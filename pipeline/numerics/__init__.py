"""Arithmetic on arrays and term counts. Nothing here reads or writes files."""
