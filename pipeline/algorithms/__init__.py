"""Arrays in, named results out. Nothing here reads or writes files."""
