"""Step 4: lining the inputs up, and turning them into arrays. Nothing here guesses."""
