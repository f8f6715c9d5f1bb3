# What every point of the study starts from: 16 chiplets, each with 128 lanes of 32 Gb/s, which is
# 512 GB/s each way. All else is at its default.
platform:
  kind: wafer
  chiplets: 16
