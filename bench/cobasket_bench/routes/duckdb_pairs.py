"""python -m cobasket_bench.routes.duckdb_pairs SALES_QUERY OUTPUT"""

import sys
from pathlib import Path

import duckdb

sales, output = sys.argv[1:]
duckdb.execute(f"CREATE VIEW sales AS {sales}")
duckdb.execute(Path(__file__).with_name("pairs.sql").read_text())
duckdb.table("results").write_csv(output)
