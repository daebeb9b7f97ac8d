"""People's work as the rest of the product sees it: read-only views over the stored records."""
