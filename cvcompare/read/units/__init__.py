"""Step 3: what names a row or a split, and which lines are one training run."""
