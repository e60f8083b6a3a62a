# guiyi run examples/job.yaml
name: orders
input: orders.csv
output: "-"
key: order_id
address:
  column: address
  library: st_address.csv
  aliases: aliases.csv
  carry: [lon, lat]
