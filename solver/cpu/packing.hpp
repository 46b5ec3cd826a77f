#pragma once

#include <cstddef>
#include <cstdint>

#include "icasweep/tile.hpp"

// How a tile is cut into packs: runs × trials that advance together, on one stream of samples. None of this affects
// the results.
namespace icasweep::cpu {

struct PackShape {
  bool wide = false;  // one run at a time in all lanes, rather than one run to a lane
  int trials = 1;     // a power of two, up to the lanes of an update, which in mixed precision are twice `lanes`
  std::size_t runs = 0;
};

// The fastest shape for the next packs, when `trials` trials of `runs` runs remain.
PackShape choose_pack_shape(const Family& family, std::size_t runs, std::int64_t trials, int lanes);

}  // namespace icasweep::cpu
