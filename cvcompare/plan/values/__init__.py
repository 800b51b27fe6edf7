"""Step 3: which columns and lines hold each model, and on which metric."""
