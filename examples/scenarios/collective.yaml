# An all-reduce over the 16 chiplets of a wafer.
platform:
  kind: wafer
workload:
  kind: collective
  operation: all_reduce
  size: 8 MiB
