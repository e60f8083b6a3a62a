-- Step 3 of the round trip: makes the output of job.yaml one day of orders_results.
--
--   hive --hivevar work=/data/guiyi --hivevar dt=2027-01-01 -f load.sql

-- Hive text has no header, so these follow the order that guiyi run --dry-run prints.
CREATE TABLE IF NOT EXISTS orders_results (
  id BIGINT, address STRING, std_id STRING, std_address STRING,
  std_province STRING, std_city STRING, std_county STRING, std_town STRING, std_community STRING,
  std_road STRING, std_road_no STRING, std_aoi STRING, std_sub_aoi STRING,
  std_building STRING, std_unit STRING, std_room STRING,
  address_rest STRING, division_code STRING, place_id STRING,
  address_level STRING, link_level STRING, link_status STRING, link_score DOUBLE
) PARTITIONED BY (dt STRING) STORED AS TEXTFILE;

LOAD DATA LOCAL INPATH '${hivevar:work}/results/${hivevar:dt}'
OVERWRITE INTO TABLE orders_results PARTITION (dt = '${hivevar:dt}');
