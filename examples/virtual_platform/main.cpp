// A wafer GPU inside a virtual platform. Firmware on the platform's CPU fills the GPU's memory,
// runs a kernel, and then runs it again while it steers the wafer's lanes from an interrupt.

#include <algorithm>
#include <iostream>
#include <numeric>

#include <weft/bridge/bridge.hpp>
#include <weft/gpu/gpu.hpp>
#include <weft/platform/wafer.hpp>

#include "host.hpp"

using namespace weft::literals;
namespace reg = weft::registers;

constexpr int chiplets = 4;
constexpr std::uint64_t controller = 0x1000'0000;
constexpr std::uint64_t gpu_memory = 0x8000'0000;

weft::WaferConfig wafer_config() {
  weft::WaferConfig config;
  config.chiplets = chiplets;
  return config;
}

/// Block n and page n are both on chiplet n mod 4.
weft::GpuConfig gpu_config() {
  weft::GpuConfig config;
  config.block_scheduling = weft::BlockScheduling::round_robin;
  config.page_placement = weft::PagePlacement::interleaved;
  return config;
}

/// Each block's 32 warps read one page of the next chiplet's.
auto neighbour_kernel(weft::GpuAddress base) {
  return weft::make_workload({"neighbour", 1024, 32}, [base](const auto& at, auto& step) {
    step.operation = weft::WarpOperation::load;
    step.touch(base + (at.block + 1) * 4096 + at.warp * 128, 128);
    return at.step == 0;
  });
}

class Board : public sc_core::sc_module {
 public:
  bool passed = false;

  explicit Board(sc_core::sc_module_name name) : sc_module(name) {
    cpu_.socket.bind(near_.in);

    near_.out.bind(wafer_.registers().socket);
    near_.map({controller, weft::Bytes{reg::size}});
    wafer_.registers().interrupt.bind(interrupt_);

    far_.out.bind(gpu_.chiplet(2).host);
    far_.map({gpu_memory, 1_GiB});

    gpu_.chiplet(3).memory.bind(ram_.socket);  // In place of that chiplet's built-in DRAM.

    SC_THREAD(firmware);
  }

 private:
  WEFT_HAS_PROCESS(Board);

  void firmware() {
    Words input(16384);
    std::iota(input.begin(), input.end(), 1);
    cpu_.write(gpu_memory, input);

    cpu_.write(controller + reg::control, {reg::manual});
    const weft::Time fixed = run_kernel(0);
    cpu_.write(controller + reg::status, {reg::epoch_ended});
    cpu_.write(controller + reg::control, {reg::manual | reg::interrupt_enable});
    const weft::Time steered = run_kernel(0x80'0000);
    const bool intact = cpu_.read(gpu_memory, input.size()) == input;

    std::cout << "kernel on fixed lanes:   " << weft::to_ns(fixed) << " ns\n"
              << "kernel on steered lanes: " << weft::to_ns(steered) << " ns\n"
              << "data read back:          " << (intact ? "intact" : "WRONG") << '\n';
    passed = intact && steered < fixed;
  }

  weft::Time run_kernel(weft::GpuAddress base) {
    const weft::Time start = wafer_.scheduler().now();
    gpu_.enqueue(neighbour_kernel(base));
    do {
      wait(gpu_.finished_event() | interrupt_.posedge_event());
      if (interrupt_.read()) steer_lanes();
    } while (!gpu_.finished());
    return gpu_.finish_time() - start;
  }

  /// The interrupt handler. It gives every spare lane to the ring of chiplets with most demand.
  void steer_lanes() {
    cpu_.write(controller + reg::status, {reg::epoch_ended});
    std::vector<std::uint64_t> ring_demand(chiplets);
    weft::for_each_pair(chiplets, [&](int from, int to) {
      ring_demand[stride(from, to)] += get(reg::of_pair(reg::demand, from, to));
    });
    const auto busiest = std::max_element(ring_demand.begin(), ring_demand.end());
    const std::uint32_t least = get(reg::static_lanes);
    const std::uint32_t most = get(reg::lanes_per_chiplet) - (chiplets - 2) * least;
    weft::for_each_pair(chiplets, [&](int from, int to) {
      const bool in_ring = stride(from, to) == busiest - ring_demand.begin();
      cpu_.write(controller + reg::of_pair(reg::next_lanes, from, to), {in_ring ? most : least});
    });
    cpu_.write(controller + reg::commit, {1});
  }

  std::uint32_t get(std::uint32_t offset) { return cpu_.read(controller + offset, 1)[0]; }
  static int stride(int from, int to) { return (to - from + chiplets) % chiplets; }

  weft::Wafer wafer_{"wafer", wafer_config()};
  weft::Gpu gpu_{"gpu", wafer_, gpu_config()};
  weft::AddressSpace space_{wafer_};
  weft::Bridge<> near_{"near", space_, 0};
  weft::Bridge<> far_{"far", space_, 2};
  Cpu cpu_{"cpu"};
  Ram ram_{"ram", 4 << 20};
  sc_core::sc_signal<bool> interrupt_{"interrupt"};
};

int sc_main(int /*argc*/, char* /*argv*/[]) {
  Board board("board");
  sc_core::sc_start();  // Returns when the firmware is done and the wafer is idle.
  return board.passed ? 0 : 1;
}
