"""The figures of rows_polars.py, from DuckDB."""

import sys

import duckdb

SQL = """
WITH paired AS (
    SELECT a.loss AS a, b.loss AS b, a.loss - b.loss AS gain, listed.id IS NOT NULL AS is_public
    FROM read_csv($1) a JOIN read_csv($2) b ON a.id = b.id
    LEFT JOIN read_csv($3, header = false, names = ['id']) listed ON listed.id = a.id
)
SELECT count(*), avg(a), avg(b), avg(gain), median(gain), stddev(gain), count_if(gain > 0), count_if(gain < 0)
FROM paired GROUP BY is_public
"""
print(duckdb.execute(SQL, sys.argv[1:]).fetchall())
