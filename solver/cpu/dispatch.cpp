// Compiles the kernels once for each instruction set, and picks the best at run time.

#include <algorithm>
#include <array>
#include <cstring>
#include <utility>

#include "solver/cpu/packing.hpp"
#include "solver/cpu/step_decays.hpp"
#include "solver/cpu/targets.hpp"
#include "solver/job.hpp"
#include "solver/plug_ins/plug_in.hpp"
#include "solver/separation/refit.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "solver/cpu/dispatch.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace icasweep::cpu::HWY_NAMESPACE {

// clang-format off
#include "solver/cpu/target-inl.hpp"
#include "solver/cpu/memory-inl.hpp"
#include "solver/cpu/draws-inl.hpp"
#include "solver/cpu/draw_stream-inl.hpp"
#include "solver/cpu/disturbance-inl.hpp"
#include "solver/cpu/samples-inl.hpp"
#include "solver/cpu/group-inl.hpp"
#include "solver/judges/held_out-inl.hpp"
#include "solver/cpu/recorder-inl.hpp"
#include "solver/cpu/kicker-inl.hpp"
#include "solver/cpu/pack_update-inl.hpp"
#include "solver/cpu/updater-inl.hpp"
#include "solver/convolutive/bins-inl.hpp"
#include "solver/kernels/complex-inl.hpp"
#include "solver/convolutive/vector_analysis-inl.hpp"
namespace single {
#include "solver/cpu/memory-inl.hpp"
#include "solver/cpu/pack_update-inl.hpp"
#include "solver/cpu/updater-inl.hpp"
#include "solver/kernels/complex-inl.hpp"
#include "solver/convolutive/vector_analysis-inl.hpp"
}
#include "solver/cpu/refitter-inl.hpp"
#include "solver/cpu/pack-inl.hpp"
// clang-format on

namespace {

template <class Layout, class SingleLayout>
ICA_ROUTINE bool solve_pack(Job& job, std::size_t first_path, std::int64_t first_trial, PackShape shape) {
  Pack<Layout> pack(job, Layout{job.dimension}, first_path, first_trial, shape);
  if constexpr (Layout::wide) {
    if (!job.family.facts().is_online()) return pack.template solve<Refitter>();
    if (job.family.convolutive) {
      return job.family.precision == Precision::mixed ? pack.template solve<single::VectorAnalysis>()
                                                      : pack.template solve<VectorAnalysis>();
    }
  }
  return job.family.precision == Precision::mixed ? pack.template solve<single::Updater<SingleLayout>>()
                                                  : pack.template solve<Updater<Layout>>();
}

bool solve_packs(Job& job) {
  for (std::int64_t trial = job.trials.first; trial < job.trials.end();) {
    const PackShape shape = choose_pack_shape(job.family, job.paths.size(), job.trials.end() - trial, lanes);
    for (std::size_t path = 0; path < job.paths.size(); path += shape.runs) {
      const bool finished = shape.wide ? solve_pack<WideLayout, single::WideLayout>(job, path, trial, shape)
                                       : solve_pack<LaneLayout<int>, single::LaneLayout<int>>(job, path, trial, shape);
      if (!finished) return false;
    }
    job.starts.forget_trials();
    trial += shape.trials;
  }
  return true;
}

// Gives the samples and the turns as the kernels have them, which is before the first mixture.
void draw_observations(Job& job, std::span<const std::int64_t> mixing_at, Observations& drawn) {
  const WideLayout layout{job.dimension};
  SampleStream<WideLayout> stream(layout, job, job.trials, slice_size);
  for (Eigen::Index first = 0; first < drawn.samples.cols(); first += slice_size) {
    const Matrix<WideLayout> slice = stream.take(slice_size);
    ICA_FOR(l, std::min<Eigen::Index>(slice_size, drawn.samples.cols() - first)) {
      std::copy_n(&lane(slice(l, 0), 0), layout.size, drawn.samples.col(first + l).data());
    }
  }
  Turn<WideLayout> turn(layout, job, job.trials);
  for (const std::int64_t sample : mixing_at) {
    turn.advance_to(sample / job.family.batch_size + 1);
    drawn.mixing.emplace_back(Eigen::MatrixXd::Identity(layout.size, layout.size));
    if (turn.now() != nullptr) drawn.mixing.back() = lane_matrix(Matrix<WideLayout>{turn.now(), layout}, 0);
  }
}

}  // namespace
}  // namespace icasweep::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace icasweep {
namespace cpu {

bool solve_job(Job& job) {
  const auto solve = [&] { return ICA_DISPATCH(solve_packs)(job); };
  return job.family.plug_in ? job.family.plug_in->take_blame_for(solve) : solve();
}

Observations observe_job(Job& job, std::int64_t count, std::span<const std::int64_t> mixing_at) {
  Observations drawn{Eigen::MatrixXd(job.dimension, count), {}};
  ICA_DISPATCH(draw_observations)(job, mixing_at, drawn);
  return drawn;
}

}  // namespace cpu

}  // namespace icasweep
#endif
