"""Columns of cells: labels, numbers, and finding one among others."""
