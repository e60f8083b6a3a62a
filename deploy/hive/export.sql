-- Step 1 of the round trip: writes one day of orders as Hive text, for job.yaml.
--
--   hive --hivevar work=/data/guiyi --hivevar dt=2027-01-01 -f export.sql

-- Hadoop would otherwise be free to choose a codec that guiyi does not read.
SET hive.exec.compress.output=false;

-- Hive text cannot hold a line break or 0x01 in a value.
INSERT OVERWRITE LOCAL DIRECTORY '${hivevar:work}/orders/${hivevar:dt}'
SELECT id, regexp_replace(address, '[\\x00-\\x1f]', ' ')
FROM orders
WHERE dt = '${hivevar:dt}';
