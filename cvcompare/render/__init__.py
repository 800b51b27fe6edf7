"""From a report to text and pictures."""
