"""From any input to paired data."""
