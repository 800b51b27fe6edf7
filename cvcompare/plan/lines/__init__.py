"""Step 2: which lines are data."""
