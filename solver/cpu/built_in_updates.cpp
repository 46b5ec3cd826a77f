// Compiles the inner loops of the built-in algorithms, once for each instruction set and precision.

#include <algorithm>

#include "solver/cpu/targets.hpp"
#include "solver/kernels/prelude.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "solver/cpu/built_in_updates.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace icasweep::cpu::HWY_NAMESPACE {

// clang-format off
#include "solver/cpu/target-inl.hpp"
#include "solver/cpu/built_in_updates-inl.hpp"
namespace single {
#include "solver/cpu/built_in_updates-inl.hpp"
}
// clang-format on

}  // namespace icasweep::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
