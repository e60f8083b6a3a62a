# Step 2 of the round trip, between export.sql and load.sql:
#
#   guiyi run --set guiyi=/opt/guiyi --set work=/data/guiyi --set dt=2027-01-01 job.yaml
name: orders
input: ${work}/orders/${dt}
output: ${work}/results-${dt}.parquet
key: id
address:
  column: address
  library: ${guiyi}/std.guiyi
