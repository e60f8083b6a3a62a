"""Links the addresses of a Parquet table that has the columns id and address.

    spark-submit link.py hdfs:///apps/guiyi hdfs:///data/orders hdfs:///data/orders_linked

The first folder holds the Linux binary, guiyi, and a snapshot from guiyi index, std.guiyi.
"""

import argparse

from pyspark.sql import DataFrame, SparkSession

# A line break in an address would split its row on the way to the script.
QUERY = r"""
SELECT TRANSFORM(id, regexp_replace(address, '[\\x00-\\x1f]', ' '))
  ROW FORMAT DELIMITED FIELDS TERMINATED BY '\t'
  USING './guiyi transform --library std.guiyi --threads 1'
  AS (id STRING, std_id STRING, std_address STRING, link_level STRING, link_status STRING, link_score DOUBLE)
  ROW FORMAT DELIMITED FIELDS TERMINATED BY '\t'
FROM {addresses}
"""


def link(spark: SparkSession, guiyi: str, addresses: DataFrame) -> DataFrame:
    """Returns each row's id, in its own type, and its results."""
    for name in ("guiyi", "std.guiyi"):
        spark.sparkContext.addFile(f"{guiyi}/{name}")
    linked = spark.sql(QUERY, addresses=addresses)
    return linked.withColumn("id", linked["id"].cast(addresses.schema["id"].dataType))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("guiyi", help="the folder of guiyi and std.guiyi")
    parser.add_argument("source", help="the Parquet table to read")
    parser.add_argument("target", help="the Parquet table to write, which must not exist")
    args = parser.parse_args()
    with SparkSession.builder.appName("guiyi").getOrCreate() as spark:
        link(spark, args.guiyi, spark.read.parquet(args.source)).write.parquet(args.target)


if __name__ == "__main__":
    main()
