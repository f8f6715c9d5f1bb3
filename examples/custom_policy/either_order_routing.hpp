#pragma once

#include <weft/routing/routing_policy.hpp>
#include <weft/topology/mesh.hpp>

/// Routes a mesh row first or column first, as a coin falls at the packet's source. Each order
/// keeps to its own virtual channel, so neither can deadlock the other.
class EitherOrderRouting : public weft::RoutingPolicy {
 public:
  explicit EitherOrderRouting(const weft::Mesh& mesh) : width_(mesh.width) {}

  weft::LinkNeeds needs(weft::RouterPort /*output*/) const override {
    weft::LinkNeeds needs;
    needs.least_vcs = orders;
    return needs;
  }

  void route(const weft::Packet& packet, weft::RouterView& view) const override {
    using weft::Mesh;
    weft::RouteState state = packet.route;  // Travels with the packet.
    if (view.input() == Mesh::local) state.flags = view.packet_random().below(orders);

    const int east = packet.destination % width_ - view.router() % width_;
    const int south = packet.destination / width_ - view.router() / width_;
    const bool along_row = south == 0 || (east != 0 && state.flags == row_first);
    const weft::Port port =
        along_row ? (east > 0 ? Mesh::east : Mesh::west) : (south > 0 ? Mesh::south : Mesh::north);
    view.request(port, weft::only_vc(state.flags), state);
  }

 private:
  static constexpr std::uint8_t orders = 2;
  static constexpr std::uint8_t row_first = 0;

  int width_;
};
