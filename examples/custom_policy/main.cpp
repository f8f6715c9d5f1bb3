// A routing policy and an allocation policy of your own, each in a race with a built-in one. All
// four platforms share one simulation.

#include <iostream>
#include <memory>

#include <weft/platform/network.hpp>
#include <weft/platform/wafer.hpp>
#include <weft/traffic/synthetic_traffic.hpp>

#include "either_order_routing.hpp"
#include "winner_takes_all.hpp"

/// Every node sends 1,000 packets as fast as the fabric takes them.
struct Burst : weft::SyntheticTraffic {
  Burst(weft::Fabric& fabric, weft::PatternKind pattern, const weft::NodeLayout& layout)
      : SyntheticTraffic(sc_core::sc_gen_unique_name("burst"), fabric, config(pattern), layout) {
    start();
  }

  static weft::SyntheticConfig config(weft::PatternKind pattern) {
    weft::SyntheticConfig config;
    config.pattern = pattern;
    config.burst = 1000;
    return config;
  }
};

bool wins(const char* race, const Burst& own, const Burst& built_in) {
  std::cout << race << ": " << weft::to_ns(own.finish_time()) << " ns against "
            << weft::to_ns(built_in.finish_time()) << " ns\n";
  return built_in.finished() && own.finish_time() < built_in.finish_time();
}

int sc_main(int /*argc*/, char* /*argv*/[]) {
  const weft::Mesh mesh{4, 4};
  weft::NetworkConfig network;
  network.topology.kind = weft::TopologyKind::mesh;
  weft::Network xy_mesh("xy_mesh", network);
  weft::Network own_mesh("own_mesh", network,
                         {mesh.topology(), std::make_unique<EitherOrderRouting>(mesh)});
  Burst xy(xy_mesh, weft::PatternKind::transpose, xy_mesh.layout());
  Burst either_order(own_mesh, weft::PatternKind::transpose, xy_mesh.layout());

  weft::WaferConfig wafer;
  wafer.allocation.policy = weft::AllocationConfig::Policy::static_spread;
  weft::Wafer static_wafer("static_wafer", wafer);
  weft::Wafer own_wafer("own_wafer", wafer, /*seed=*/1, std::make_unique<WinnerTakesAll>());
  Burst spread(static_wafer, weft::PatternKind::shift, {wafer.chiplets});
  Burst winner(own_wafer, weft::PatternKind::shift, {wafer.chiplets});

  sc_core::sc_start();

  const bool routing = wins("either order against XY", either_order, xy);
  const bool allocation = wins("winner takes all against static lanes", winner, spread);
  return routing && allocation ? 0 : 1;
}
