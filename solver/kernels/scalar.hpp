#pragma once

#include "solver/kernels/prelude.hpp"

// The kernels on plain numbers.
namespace icasweep::scalar {

namespace precise = scalar;
#define ICA_LANE_OPERATIONS "solver/kernels/scalar_lanes-inl.hpp"
#include "solver/kernels/kernels-inl.hpp"
#undef ICA_LANE_OPERATIONS

}  // namespace icasweep::scalar
