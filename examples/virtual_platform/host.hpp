#pragma once

// Stand-ins for your platform's own models. They are plain TLM-2.0, and know nothing of Weft.

#include <cstdint>
#include <vector>

#include <systemc>
#include <tlm>
#include <tlm_utils/simple_initiator_socket.h>
#include <tlm_utils/simple_target_socket.h>

using Words = std::vector<std::uint32_t>;

/// Makes blocking accesses from the caller's thread.
class Cpu : public sc_core::sc_module {
 public:
  tlm_utils::simple_initiator_socket<Cpu> socket{"socket"};

  explicit Cpu(sc_core::sc_module_name name) : sc_module(name) {}

  Words read(std::uint64_t address, std::size_t words) {
    Words data(words);
    access(tlm::TLM_READ_COMMAND, address, data);
    return data;
  }
  void write(std::uint64_t address, Words data) { access(tlm::TLM_WRITE_COMMAND, address, data); }

 private:
  void access(tlm::tlm_command command, std::uint64_t address, Words& data) {
    tlm::tlm_generic_payload payload;
    payload.set_command(command);
    payload.set_address(address);
    payload.set_data_ptr(reinterpret_cast<unsigned char*>(data.data()));
    payload.set_data_length(static_cast<unsigned>(data.size() * sizeof data[0]));
    payload.set_streaming_width(payload.get_data_length());
    sc_core::sc_time delay;
    socket->b_transport(payload, delay);
    wait(delay);
    if (payload.is_response_error()) SC_REPORT_ERROR(name(), payload.get_response_string().c_str());
  }
};

/// A memory with a fixed latency.
class Ram : public sc_core::sc_module {
 public:
  tlm_utils::simple_target_socket<Ram> socket{"socket"};

  Ram(sc_core::sc_module_name name, std::size_t bytes) : sc_module(name), cells_(bytes) {
    socket.register_b_transport(this, &Ram::access);
  }

 private:
  void access(tlm::tlm_generic_payload& payload, sc_core::sc_time& delay) {
    const std::uint64_t address = payload.get_address();
    if (address + payload.get_data_length() > cells_.size()) {
      return payload.set_response_status(tlm::TLM_ADDRESS_ERROR_RESPONSE);
    }
    const unsigned char* enables = payload.get_byte_enable_ptr();
    for (unsigned i = 0; i < payload.get_data_length(); ++i) {
      if (enables != nullptr && enables[i % payload.get_byte_enable_length()] == 0) continue;
      if (payload.is_read()) payload.get_data_ptr()[i] = cells_[address + i];
      if (payload.is_write()) cells_[address + i] = payload.get_data_ptr()[i];
    }
    delay += sc_core::sc_time(1, sc_core::SC_NS);
    payload.set_response_status(tlm::TLM_OK_RESPONSE);
  }

  std::vector<unsigned char> cells_;
};
