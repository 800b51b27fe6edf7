"""From paired data to a `Report`."""
