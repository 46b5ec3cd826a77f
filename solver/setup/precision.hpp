#pragma once

#include "icasweep/tile.hpp"

namespace icasweep {

// The precision that the run asks for, unless its own parameters put float32 at risk.
Precision precision_for(const Run& run, const Family& family);

}  // namespace icasweep
