"""Columns of cells: labels, numbers, finding ids among others, and a table that loads what is asked of it."""

from cvcompare.table.source import TableSource
from cvcompare.table.store import Column, Store
from cvcompare.table.table import Holds, Table

__all__ = ["Column", "Holds", "Store", "Table", "TableSource"]
