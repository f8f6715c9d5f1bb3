// An RTL router inside a mesh of models, and an RTL lane allocator in charge of a wafer. Each runs
// an all-reduce, and every signal of both designs goes to rtl_cosim.vcd.

#include <iostream>
#include <memory>

#include <AllocatorRtl.h>
#include <RouterRtl.h>
#include <verilated_vcd_sc.h>

#include <weft/platform/network.hpp>
#include <weft/platform/wafer.hpp>
#include <weft/rtl/allocator_pins.hpp>
#include <weft/rtl/mesh_router_shell.hpp>
#include <weft/traffic/workload_driver.hpp>
#include <weft/workload/collective_workload.hpp>

using namespace weft::literals;

auto all_reduce(weft::Bytes size) {
  weft::CollectiveConfig config;
  config.size = size;
  return std::make_unique<weft::CollectiveWorkload>(config);
}

int sc_main(int /*argc*/, char* /*argv*/[]) {
  // Router 5 of a 4 x 4 mesh. Its neighbours have as many VCs and as deep buffers as the RTL.
  weft::NetworkConfig mesh_config;
  mesh_config.topology.kind = weft::TopologyKind::mesh;
  mesh_config.links.local.buffer = weft::phits(32);
  weft::Network mesh("mesh", mesh_config);
  weft::ClockDomain router_clock("router_clock");
  RouterRtl router("router");
  weft::MeshRouterShell shell("shell", mesh, 5, router_clock, router);
  weft::WorkloadDriver on_mesh("on_mesh", mesh, all_reduce(16_KiB));

  // The allocation policy of a wafer of four chiplets.
  weft::WaferConfig wafer_config;
  wafer_config.chiplets = 4;
  weft::ClockDomain allocator_clock("allocator_clock");
  AllocatorRtl allocator("allocator");
  weft::AllocatorPins pins("pins", wafer_config.chiplets);
  pins.bind(allocator, allocator_clock);
  weft::Wafer wafer("wafer", wafer_config, /*seed=*/1,
                    std::make_unique<weft::PolicyToPins>(allocator_clock, pins));
  weft::WorkloadDriver on_wafer("on_wafer", wafer, all_reduce(256_KiB));

  Verilated::traceEverOn(true);
  VerilatedVcdSc waveform;
  sc_core::sc_start(sc_core::SC_ZERO_TIME);  // Verilator traces only designs that are elaborated.
  router.trace(&waveform, /*levels=*/99);
  allocator.trace(&waveform, /*levels=*/99);
  waveform.open("rtl_cosim.vcd");

  on_mesh.start();
  on_wafer.start();
  sc_core::sc_start();  // The clocks stop with the traffic, so this returns.
  waveform.close();

  const auto changes = wafer.statistics().reconfigurations;
  std::cout << "mesh:  done at " << weft::to_ns(on_mesh.finish_time()) << " ns, with "
            << router_clock.cycles() << " cycles of the RTL router\n"
            << "wafer: done at " << weft::to_ns(on_wafer.finish_time()) << " ns, with " << changes
            << " changes by the RTL allocator\n";
  return on_mesh.finished() && on_wafer.finished() && changes > 0 ? 0 : 1;
}
