# Bulk transfers in two phases between four chiplets.
platform:
  kind: wafer
  chiplets: 4
workload:
  kind: matrix
  path: matrix.csv
