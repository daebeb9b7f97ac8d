"""From a source in any format to a table."""
