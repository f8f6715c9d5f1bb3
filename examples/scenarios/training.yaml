# A training step of a small transformer: 4 tensor ranks, 2 pipeline stages and 2 replicas.
platform:
  kind: wafer
workload:
  kind: training
  layers: 4
  hidden: 1024
  sequence: 256
  tensor_parallel: 4
  pipeline_parallel: 2
