// All the mathematics of a trial. A back end includes this inside its namespace, after it has named that namespace
// `precise` and the file of its lane operations ICA_LANE_OPERATIONS.
//
// Everything is here in float64. What an update needs is here again in float32, in the namespace `single`.

// clang-format off
using Element = double;
#include ICA_LANE_OPERATIONS
#include "solver/kernels/elementary-inl.hpp"
#include "solver/kernels/update_kernels-inl.hpp"
#include "solver/kernels/random-inl.hpp"
#include "solver/kernels/kicks-inl.hpp"
#include "solver/kernels/guided-inl.hpp"
#include "solver/judges/known_sources-inl.hpp"
#include "solver/algorithms/list-inl.hpp"

namespace single {
using Element = float;
#include ICA_LANE_OPERATIONS
#include "solver/kernels/single_elementary-inl.hpp"
#include "solver/kernels/update_kernels-inl.hpp"
}  // namespace single
// clang-format on
