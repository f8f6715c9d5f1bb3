# Every node sends 200 packets at once, in a mix of patterns. The figure is the time to drain.
platform:
  kind: network
  topology: {kind: dragonfly, h: 3}
  routing: {kind: ofar}
  router: {delay: 0 cycles, input_speedup: 3}
  links:
    local: {latency: 10 cycles, vcs: 3, buffer: 32 phits}
    global: {latency: 100 cycles, vcs: 2, buffer: 256 phits}
workload:
  kind: synthetic
  burst: 200
  packet: 8 phits
  mix:
    - {pattern: uniform, weight: 0.6}
    - {pattern: adversarial, offset: 1, weight: 0.2}
    - {pattern: adversarial, offset: 3, weight: 0.2}
