"""From paired data to a `Report`: which statistics a request calls for, and what they come to."""
