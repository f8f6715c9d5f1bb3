# Two sweeps of a 3-D stencil on a GPU of 16 chiplets. Each chiplet holds a slab of the cube and
# reads the faces of its two neighbours' slabs, so lanes spread evenly over all pairs mostly idle.
#
#   weft sweep examples/scenarios/demo.yaml --vary platform.allocation.policy=static,msc --out build/demo
#
# Add `--vary platform.detours=false,true` for the strongest static design.
platform:
  kind: wafer
  chiplets: 16
  allocation:
    policy: msc
workload:
  kind: kernel
  name: stencil
  size: 192   # 27,648 thread blocks a sweep, which fill every SM three times over.
  iterations: 2
