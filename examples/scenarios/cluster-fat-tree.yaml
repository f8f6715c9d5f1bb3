# The training step of cluster.yaml over a fat-tree, with one of a leaf's cables failing in mid-run.
# The subnet manager routes around it, and the packets that were lost meanwhile are sent again.
platform:
  kind: cluster
  wafers: 16
  chiplets: 16
  gateways: 4
  packet: {payload: 1 KiB, header: 32 B}
  allocation: {policy: msc}
  topology: {kind: fat_tree, children: [8, 8]}
  links:
    terminal: {rate: 800 Gb/s}
    local: {rate: 800 Gb/s}
  subnet_manager:
    events:
      - {at: 480 us, kind: fail_cable, switch: switch-1-7, port: 9}
workload:
  kind: training
  layers: 4
  hidden: 1024
  sequence: 512
  micro_batches: 4
  tensor_parallel: 4
  pipeline_parallel: 4
