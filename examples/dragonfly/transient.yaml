# Uniform traffic turns adversarial after 2,000 cycles. Look at latency over time in the report.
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
  pattern: uniform
  load: 0.14
  packet: 8 phits
  changes:
    - {at: 2000 cycles, pattern: adversarial, offset: 3}
run: {warmup: 1000 cycles, measure: 4000 cycles}
