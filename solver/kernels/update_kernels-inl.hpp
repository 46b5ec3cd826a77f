// The kernels that exist in both precisions.

// clang-format off
#include "solver/kernels/matrix-inl.hpp"
#include "solver/kernels/product-inl.hpp"
#include "solver/kernels/operations-inl.hpp"
#include "solver/kernels/scores-inl.hpp"
#include "solver/kernels/gradient-inl.hpp"
#include "solver/kernels/batch_moments-inl.hpp"
#include "solver/kernels/output_moments-inl.hpp"
#include "solver/kernels/precision-inl.hpp"
#include "solver/kernels/run_state-inl.hpp"
#include "solver/kernels/working_copy-inl.hpp"
#include "solver/judges/separated-inl.hpp"
#include "solver/kernels/algebra-inl.hpp"
#include "solver/kernels/matrix_functions-inl.hpp"
#include "solver/kernels/unmixing-inl.hpp"
#include "solver/kernels/step-inl.hpp"
#include "solver/kernels/iteration-inl.hpp"
// clang-format on
