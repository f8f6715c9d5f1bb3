#pragma once

#include <algorithm>
#include <optional>

#include <weft/allocation/policy.hpp>

/// Each chiplet in turn gives all the lanes that it can to the partner for which it has most.
class WinnerTakesAll : public weft::AllocationPolicy {
 public:
  /// No pair is ever cut off.
  int static_lanes() const override { return 1; }

  std::optional<weft::LaneMatrix> allocate(const weft::Epoch& epoch) override {
    const weft::LaneLimits& limits = epoch.limits;
    weft::LaneMatrix lanes(limits.chiplets());
    weft::for_each_pair(limits.chiplets(),
                        [&](int from, int to) { lanes(from, to) = limits.floor; });

    for (int from = 0; from < limits.chiplets(); ++from) {
      int winner = from;
      for (int to = 0; to < limits.chiplets(); ++to) {
        if (epoch.demand(from, to) > epoch.demand(from, winner)) winner = to;
      }
      if (winner == from) continue;
      lanes(from, winner) += std::min(limits.sending[from] - lanes.row_sum(from),
                                      limits.receiving[winner] - lanes.column_sum(winner));
    }
    return lanes;
  }
};
