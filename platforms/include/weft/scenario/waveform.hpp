#pragma once

#include <filesystem>
#include <fstream>
#include <string>

#include <systemc>

#include <weft/link/fabric.hpp>

namespace weft {

/// Adds a fabric's counts of packets to a host's own trace file.
void sc_trace(sc_core::sc_trace_file* file, Fabric& fabric, const std::string& name);

/// A VCD file of those counts. Create it during elaboration.
class Waveform {
 public:
  explicit Waveform(Fabric& fabric);
  Waveform(const Waveform&) = delete;
  Waveform& operator=(const Waveform&) = delete;
  ~Waveform();

  /// Ends the recording, and writes `file` whole or not at all. Time may advance by one tick.
  void save(const std::filesystem::path& file);

 private:
  void close();

  std::ifstream spool_;  // It has no name, so an interrupted run leaves nothing behind.
  sc_core::sc_trace_file* trace_ = nullptr;
};

}  // namespace weft
