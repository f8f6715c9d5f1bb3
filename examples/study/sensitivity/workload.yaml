# Five of the study's workloads, with phases from a few microseconds to the whole run.
spmv:
  platform: {gpu: {sms: 16}}
  workload: {kind: kernel, name: spmv, size: 196608}
all-reduce:
  workload: {kind: collective, operation: all_reduce, size: 8 MiB}
all-reduce halving:
  workload: {kind: collective, operation: all_reduce, size: 8 MiB, algorithm: halving_doubling}
all-to-all skewed:
  workload: {kind: collective, operation: all_to_all, size: 8 MiB, skew: 1}
training:
  workload: {kind: training, layers: 4, hidden: 1024, sequence: 512, tensor_parallel: 4, pipeline_parallel: 2}
