"""Step 1: from bytes to a table with a head."""
