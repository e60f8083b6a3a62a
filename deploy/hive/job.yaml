# Step 2 of the round trip, between export.sql and load.sql:
#
#   guiyi run --set guiyi=/opt/guiyi --set work=/data/guiyi --set dt=2027-01-01 job.yaml
name: orders
input:
  location: ${work}/orders/${dt}
  format: hive
  columns: [id, address]
output:
  location: ${work}/results/${dt}
  format: hive
key: id
address:
  column: address
  library: ${guiyi}/std.guiyi
