"""Queries two DataFrames before and after their snapshot is replaced.

Spark computes the first in its planner, and the second in a task.
"""

import os
import sys

from pyspark.sql import DataFrame, SparkSession

jar, snapshot, replacement, address = sys.argv[1:]
spark = SparkSession.builder.enableHiveSupport().getOrCreate()
spark.sql(f"CREATE TEMPORARY FUNCTION AddressLink AS 'guiyi.AddressLink' USING JAR '{jar}'")
frames: list[DataFrame] = [
    spark.sql(f"SELECT AddressLink(a) AS m FROM VALUES ('{address}') t(a)"),
    spark.sql(f"SELECT AddressLink('{address}') AS m FROM range(1)"),
]


def show() -> None:
    print(*(frame.selectExpr("m['id']").collect()[0][0] for frame in frames))


show()
os.replace(replacement, snapshot)
show()
