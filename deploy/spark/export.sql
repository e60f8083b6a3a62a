-- Step 1 of the round trip: writes one day of orders as Parquet, for job.yaml.
--
--   spark-sql --hivevar work=/data/guiyi --hivevar dt=2027-01-01 -f export.sql

INSERT OVERWRITE DIRECTORY '${hivevar:work}/orders/${hivevar:dt}' USING PARQUET
SELECT id, address
FROM orders
WHERE dt = '${hivevar:dt}';
