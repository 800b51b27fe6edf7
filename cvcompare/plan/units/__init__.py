"""Step 4: what names a row or a split, and how these units relate."""
