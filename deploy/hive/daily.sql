-- Links one day of orders(id, address) into orders_linked. A second run replaces that day.
--
--   hive --hivevar guiyi=hdfs:///apps/guiyi --hivevar dt=2027-01-01 -f daily.sql
--
-- The folder holds the Linux binary, guiyi, and a snapshot from guiyi index, std.guiyi.

ADD FILE ${hivevar:guiyi}/guiyi;
ADD FILE ${hivevar:guiyi}/std.guiyi;

-- Escaping would also escape the delimiter that is named below.
SET hive.transform.escape.input=false;

CREATE TABLE IF NOT EXISTS orders_linked (
  id BIGINT, std_id STRING, std_address STRING, link_level STRING, link_status STRING, link_score DOUBLE
) PARTITIONED BY (dt STRING) STORED AS PARQUET;

-- A line break in an address would split its row on the way to the script.
INSERT OVERWRITE TABLE orders_linked PARTITION (dt = '${hivevar:dt}')
SELECT TRANSFORM(id, regexp_replace(address, '[\\x00-\\x1f]', ' '))
  ROW FORMAT DELIMITED FIELDS TERMINATED BY '\t'
  USING './guiyi transform --library std.guiyi --threads 1'
  AS (id BIGINT, std_id STRING, std_address STRING, link_level STRING, link_status STRING, link_score DOUBLE)
  ROW FORMAT DELIMITED FIELDS TERMINATED BY '\t'
FROM orders
WHERE dt = '${hivevar:dt}';
