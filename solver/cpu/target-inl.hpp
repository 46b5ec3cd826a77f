// The kernels in the lane operations of Highway's current target.

namespace precise = HWY_NAMESPACE;

// clang-format off
#if HWY_TARGET == HWY_SCALAR || HWY_TARGET == HWY_EMU128
#define ICA_LANE_OPERATIONS "solver/kernels/scalar_lanes-inl.hpp"
#else
#define ICA_LANE_OPERATIONS "solver/cpu/vector_lanes-inl.hpp"
#endif
#include "solver/kernels/kernels-inl.hpp"
#undef ICA_LANE_OPERATIONS

// clang-format on
