# An all-reduce on a wafer that suffers every kind of photonic fault in mid-run.
platform:
  kind: wafer
  faults:
    - {kind: laser, at: 3.5 us, plane: 0, wavelength: 3, chiplet: 5}
    - {kind: stuck_ring, at: 6.5 us, plane: 1, wavelength: 0, chiplet: 9}
    - {kind: drift, at: 9.5 us, plane: 2, detuning: 50 GHz}
    - {kind: random_lanes, at: 12.5 us, fraction: 0.1}
    - {kind: plane, at: 25.5 us, plane: 7}
workload:
  kind: collective
  operation: all_reduce
  size: 8 MiB
