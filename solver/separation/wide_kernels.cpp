// Compiles wide_kernels-inl.hpp once for each instruction set, and picks the best at run time.

#include "solver/separation/wide_kernels.hpp"

#include <vector>

#include "solver/cpu/targets.hpp"
#include "solver/job.hpp"
#include "solver/separation/chunks.hpp"
#include "solver/setup/schedule_readers.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "solver/separation/wide_kernels.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace icasweep::cpu::HWY_NAMESPACE {

// clang-format off
#include "solver/cpu/target-inl.hpp"
#include "solver/cpu/memory-inl.hpp"
namespace single {
#include "solver/cpu/memory-inl.hpp"
}
#include "solver/cpu/pack_update-inl.hpp"

namespace {
using namespace separation;
#include "solver/separation/passes-inl.hpp"
#include "solver/separation/wide_kernels-inl.hpp"
// clang-format on

void make_for_target(int dimension, int threads, const AlgorithmFacts& algorithm,
                     std::unique_ptr<WideKernels>& kernels) {
  kernels = std::make_unique<TargetKernels>(dimension, threads, algorithm);
}

}  // namespace
}  // namespace icasweep::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace icasweep::cpu {
static auto* wide_kernels_maker() { return ICA_DISPATCH(make_for_target); }
}  // namespace icasweep::cpu

namespace icasweep::separation {

Iteration::Iteration(const SolverOptions& solver, const Eigen::MatrixXd& start)
    : form{algorithm_number(solver.algorithm), {solver.score, keeps_outputs_white(solver)}, false},
      constants(run_constants(solver)),
      step_decay(solver.step_decay),
      size_limit(divergence_limit(start)) {}

void Iteration::advance_to(std::int64_t n, double undecayed_rate) {
  double decay = 1;
  read_step_decay(step_decay, number = n, {&decay, 1});
  constants.rate = undecayed_rate * decay;
}

std::unique_ptr<WideKernels> make_wide_kernels(int dimension, int threads, const AlgorithmFacts& algorithm) {
  std::unique_ptr<WideKernels> kernels;
  cpu::wide_kernels_maker()(dimension, threads, algorithm, kernels);
  return kernels;
}

}  // namespace icasweep::separation
#endif
