"""The tables of a report, each with the notes that explain it."""
