"""Step 2: which lines and columns hold each model's values, and on which metric."""
