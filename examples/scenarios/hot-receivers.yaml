# Three busy receivers sit at the first port of three leaves of one pod, and their senders on the
# fourth leaf. D-mod-k takes all three flows up one link, so each gets a third of 256 Gb/s. A new
# order for that pod alone, sent under traffic, gives each a whole link.
#
# To let the subnet manager find them by itself:
#   --set platform.subnet_manager.events=[] --set platform.subnet_manager.automatic.enabled=true
platform:
  kind: network
  topology: {kind: fat_tree, children: [4, 4, 8]}  # Eight pods of four leaves of four hosts.
  subnet_manager:
    strategy: hybrid  # Or full, or stop_and_drain.
    events:
      - {at: 40 us, kind: reorder, receivers: [4, 8, 12]}
workload:
  kind: matrix
  path: hot-receivers.csv
