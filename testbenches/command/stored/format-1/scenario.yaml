format: 1
platform:
  kind: wafer
  chiplets: 4
  photonic: {planes: 2, wavelengths: 6, lane_rate: 32 Gb/s}
  allocation: {policy: msc, epoch: 500 ns}
workload: {kind: collective, operation: all_reduce, size: 4 KiB}
