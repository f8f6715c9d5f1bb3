# Each kernel fills every SM for about three waves of thread blocks. The three that cost the most to
# simulate run on chiplets of 16 SMs, where that takes a quarter of the data.
stencil:
  workload: {kind: kernel, name: stencil, size: 192, iterations: 2}
gemm:
  workload: {kind: kernel, name: gemm, size: 10112, depth: 64}
transpose:
  workload: {kind: kernel, name: transpose, size: 5120}
fft:
  platform: {gpu: {sms: 16}}
  workload: {kind: kernel, name: fft, size: 8388608}
spmv:
  platform: {gpu: {sms: 16}}
  workload: {kind: kernel, name: spmv, size: 196608}
bfs:
  platform: {gpu: {sms: 16}}
  workload: {kind: kernel, name: bfs, size: 1572864, degree: 4}

all-reduce:
  workload: {kind: collective, operation: all_reduce, size: 8 MiB}
all-reduce halving:
  workload: {kind: collective, operation: all_reduce, size: 8 MiB, algorithm: halving_doubling}
all-reduce direct:
  workload: {kind: collective, operation: all_reduce, size: 8 MiB, algorithm: direct}
all-gather:
  workload: {kind: collective, operation: all_gather, size: 8 MiB}
reduce-scatter:
  workload: {kind: collective, operation: reduce_scatter, size: 8 MiB}
broadcast:
  workload: {kind: collective, operation: broadcast, size: 8 MiB}
all-to-all:
  workload: {kind: collective, operation: all_to_all, size: 8 MiB}
all-to-all skewed:
  workload: {kind: collective, operation: all_to_all, size: 8 MiB, skew: 1}

training:
  workload: {kind: training, layers: 4, hidden: 1024, sequence: 512, tensor_parallel: 4, pipeline_parallel: 2}
