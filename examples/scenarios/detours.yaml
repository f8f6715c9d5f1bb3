# Each chiplet sends to one other at a time. On static lanes a pair has a fifteenth of a port;
# detours through the other chiplets give it half. Compare with --set platform.detours=false.
platform:
  kind: wafer
  allocation: {policy: static}
  detours: true
workload:
  kind: matrix
  path: shifts.csv
