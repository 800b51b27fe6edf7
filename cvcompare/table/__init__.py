"""Columns of cells: labels, numbers, finding ids among others, and a table that loads what is asked of it."""
