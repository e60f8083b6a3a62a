-- Step 3 of the round trip: makes the output of job.yaml one day of orders_results.
--
--   spark-sql --hivevar work=/data/guiyi --hivevar dt=2027-01-01 -f load.sql

CREATE TABLE IF NOT EXISTS orders_results (
  id BIGINT, address STRING, std_id STRING, std_address STRING,
  std_province STRING, std_city STRING, std_county STRING, std_town STRING, std_community STRING,
  std_road STRING, std_road_no STRING, std_aoi STRING, std_sub_aoi STRING,
  std_building STRING, std_unit STRING, std_room STRING,
  address_rest STRING, division_code STRING, place_id STRING,
  address_level STRING, link_level STRING, link_status STRING, link_score DOUBLE, dt STRING
) USING PARQUET PARTITIONED BY (dt);

INSERT OVERWRITE TABLE orders_results PARTITION (dt = '${hivevar:dt}')
SELECT * FROM parquet.`${hivevar:work}/results-${hivevar:dt}.parquet`;
