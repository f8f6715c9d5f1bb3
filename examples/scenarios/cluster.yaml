# A language-model training step on 16 wafers of 16 chiplets, joined by a dragonfly under OFAR.
# Each chiplet sends at least 36 MiB, so this takes longer than the other examples.
platform:
  kind: cluster
  wafers: 16
  chiplets: 16
  gateways: 4
  packet: {payload: 1 KiB, header: 32 B}
  allocation: {policy: msc}
  topology: {kind: dragonfly, p: 2, a: 4, h: 2, groups: 8}
  routing: {kind: ofar}
  links:
    terminal: {rate: 800 Gb/s}
    local: {rate: 800 Gb/s}
    global: {rate: 800 Gb/s}
workload:
  kind: training
  layers: 4
  hidden: 1024
  sequence: 512
  micro_batches: 4
  tensor_parallel: 4
  pipeline_parallel: 4   # That leaves 16 replicas, on four wafers for each stage.
