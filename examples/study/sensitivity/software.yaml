# Three of the study's workloads, with their traffic spread out by software instead.
transpose blocked:
  platform: {gpu: {page_placement: blocked}}
  workload: {kind: kernel, name: transpose, size: 5120}
spmv blocked:
  platform: {gpu: {sms: 16, page_placement: blocked}}
  workload: {kind: kernel, name: spmv, size: 196608}
training direct:
  workload: {kind: training, layers: 4, hidden: 1024, sequence: 512, tensor_parallel: 4, pipeline_parallel: 2, algorithm: direct}
