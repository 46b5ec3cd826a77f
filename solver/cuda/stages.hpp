#pragma once

#include "solver/cuda/thread_trial.hpp"

// What one GPU thread does in each stage. The mathematics is all in solver/kernels.
namespace icasweep::cuda {

// Samples 4 × block to 4 × block + 3 of a trial, one to a row.
template <int D>
ICA_KERNEL void draw_block(Matrix<Lane<D>> out, const Launch& launch, std::int64_t trial, std::int64_t block) {
  Block blocks[D];
  ICA_FOR(source, D) blocks[source] = {static_cast<Bits>(block), stream_of(launch.first_trial + trial, source)};
  threefry({launch.seed, Purpose::sources}, blocks);
  ICA_FOR_VECTORS(l, source, draws_per_block, out.layout) {
    out(l, source) = source_value(unit_draw(blocks[source], l), launch.laws[source]);
  }
}

template <int D>
struct StartStage {
  ICA_KERNEL static void run(const Launch& launch, std::int64_t thread) {
    const ThreadTrial<D> own{launch, thread};
    RunState<Lane<D>> run = own.run_of(own.state);
    copy_rows(run.transfer, view<D>(own.start), D);
    clear_rows(run.state, launch.state_rows);
    run.signs.reset();
    ICA_FOR(number, run.watch_count) {
      const Thresholds thresholds = launch.thresholds[own.path.first_run + number];
      run.watch_number(number) = {thresholds.total, thresholds.row, never, never};
    }
    Workspace<D> work;
    watch_transfer(run, {0, 0}, work.scratch());
    own.state.watch = run.watch;
    own.state.ici_sum = 0;
    own.state.diverged = false;
    own.state.attempts = 0;
    own.state.guided = own.path.kick == KickKind::guided;
  }
};

// Samples and moments are worked out in float64, and stored in the precision of the updates.
ICA_KERNEL void store_drawn(const Launch& launch, std::int64_t first, const double* values, int count) {
  if (launch.precision == Precision::mixed) {
    ICA_FOR(i, count) static_cast<float*>(launch.batches)[first + i] = static_cast<float>(values[i]);
  } else {
    ICA_FOR(i, count) static_cast<double*>(launch.batches)[first + i] = values[i];
  }
}

template <int D>
struct DrawSamplesStage {
  ICA_KERNEL static void run(const Launch& launch, std::int64_t thread) {
    const std::int64_t block = launch.done * launch.batch_size / draws_per_block + thread % launch.draws_per_trial;
    double samples[draws_per_block * D];
    draw_block<D>(view<D>(samples), launch, thread / launch.draws_per_trial, block);
    store_drawn(launch, thread * draws_per_block * D, samples, draws_per_block * D);
  }
};

template <int D>
struct DrawMomentsStage {
  ICA_KERNEL static void run(const Launch& launch, std::int64_t thread) {
    const std::int64_t first = (launch.done + thread % launch.draws_per_trial) * launch.batch_size;
    const std::int64_t end = first + launch.batch_size;
    MomentSums<D> sums;
    sums.clear();
    for (std::int64_t block = first / draws_per_block; block * draws_per_block < end; ++block) {
      double samples[draws_per_block * D];
      draw_block<D>(view<D>(samples), launch, thread / launch.draws_per_trial, block);
      ICA_FOR(l, draws_per_block) {
        const std::int64_t sample = block * draws_per_block + l;
        if (first <= sample && sample < end) sums.add(samples + l * D, launch.form.rule.whiteness);
      }
    }
    MomentBatch<D> batch;
    batch.assign(sums, true);
    const std::int64_t place = thread * batch.vectors(true);
    for (int m = 0; m < Monomials<D, 3>::count; ++m) store_drawn(launch, place + m * D, batch.cubic[m], D);
    store_drawn(launch, place + batch.vectors(false), batch.covariance, D * D);
  }
};

// A window whose samples are drawn again each time that they are read.
template <int D>
struct DrawnWindow {
  const Launch* launch;
  std::int64_t trial;
  Matrix<Lane<D>> buffer;
  int size;

  ICA_ROUTINE Matrix<Lane<D>> slice(int first, int count) const {
    for (int l = 0; l < count; l += draws_per_block) {
      draw_block<D>(buffer.from_row(l), *launch, trial, (first + l) / draws_per_block);
    }
    return buffer;
  }
};

template <int D>
ICA_ROUTINE void kick_at_random(const Launch& launch, std::int64_t thread, const Tick& tick) {
  const ThreadTrial<D> own{launch, thread};
  const RunState<Lane<D>> run = own.run_of(own.state);
  Workspace<D, 4 * D> work;
  auto scratch = work.scratch();
  const auto noise = scratch.square();
  draw_noise(noise, own.path.noise, launch.gaussian, {launch.seed, Purpose::kicks}, launch.first_trial + own.trial,
             tick.kick);
  random_kick(own.path.kick, run.transfer, run.mixing, noise, own.path.kick_size * tick.kick_decay, scratch);
}

template <int D>
ICA_ROUTINE void kick_with_guidance(const Launch& launch, std::int64_t thread, const Tick& tick) {
  const ThreadTrial<D> own{launch, thread};
  const GuidedAttempt attempt = launch.attempts[own.path.timetable];
  if (!own.state.guided || attempt.samples == 0 || own.path.kick_size * tick.kick_decay == 0) return;
  const RunState<Lane<D>> run = own.run_of(own.state);
  Workspace<D> work;
  double samples[slice_size * D];
  const DrawnWindow<D> window{&launch, own.trial, view<D>(samples), attempt.samples};
  double passes = 0;
  own.state.guided =
      !guided_kick(launch.form.rule, run.transfer, run.signs, window, attempt, true, passes, work.scratch());
  check_bound(own.state.attempts < GuidedPace::most_attempts);
  launch.rereadings[thread * GuidedPace::most_attempts + own.state.attempts++] = {passes * attempt.samples,
                                                                                  static_cast<double>(launch.done + 1)};
}

}  // namespace icasweep::cuda

namespace icasweep::scalar {
#include "solver/cuda/advance_stage-inl.hpp"
namespace single {
#include "solver/cuda/advance_stage-inl.hpp"
}
}  // namespace icasweep::scalar

namespace icasweep::cuda {

// The results of a trial that diverges are those with which the job began.
template <int D, bool AtEnd>
struct RecordStage {
  ICA_KERNEL static void run(const Launch& launch, std::int64_t thread) {
    const ThreadTrial<D> own{launch, thread};
    if (own.state.diverged) return;
    RunState<Lane<D>> run = own.run_of(own.state);
    Workspace<D> work;
    TrialSummary summary;
    measure_known_sources(run.transfer, AtEnd, NoteIn{summary}, work.scratch());
    const auto unmixing = work.scratch().square();
    recover_unmixing(unmixing, run.transfer, run.inverse_mixing);
    ICA_FOR(number, run.watch_count) {
      const std::int64_t place = own.first_place() + number;
      if constexpr (AtEnd) {
        summary.first_hit = run.watch_number(number).first_hit;
        summary.settled_at = run.watch_number(number).separated_since;
        summary.mean_ici = mean_ici_of(own.state.ici_sum, summary, launch.iterations);
        decide_settling(summary, launch.iterations);
        const Rereading* rereadings =
            own.state.attempts > 0 ? launch.rereadings + thread * GuidedPace::most_attempts : nullptr;
        summary.work_to_settle = work_up_to(summary.settled_at, launch.batch_size, rereadings, own.state.attempts);
        launch.summaries[place] = summary;
      } else {
        const std::int64_t point = place * launch.checkpoint_count + launch.checkpoint;
        ICA_FOR(index, launch.trace_count) {
          const auto [values, trials, field] = launch.traces[index];
          if (own.trial >= trials) continue;
          if (field != nullptr) values[point] = static_cast<float>(summary.*field);
          if (field != nullptr) continue;
          ICA_FOR(entry, D * D) values[point * D * D + entry] = static_cast<float>(unmixing(entry % D, entry / D));
        }
      }
    }
  }
};

// The body of every launch.
template <class AnyStage>
ICA_KERNEL void run_thread(const Launch& launch, std::int64_t threads, unsigned block, unsigned thread_in_block) {
  const std::int64_t thread = static_cast<std::int64_t>(block) * block_size + thread_in_block;
  if (thread < threads) AnyStage::run(launch, launch.first_thread + thread);
}

// Compiles only the algorithms that Gpu::covers().
template <Tailoring Extent, class Use>
void with_gpu_code(UpdateForm form, Use use) {
  with_update_code<Extent>(Algorithms(), form, [&](auto code) {
    using Chosen = typename decltype(code)::Algorithm;
    if constexpr (Chosen::has_rule && Chosen::is_unrolled) use(code);
  });
}

// Calls use(the type of the stage, as a value).
template <int D, class Use>
void with_stage(Fixed<D> /*dimension*/, Stage stage, const Launch& launch, Use use) {
  if (stage == Stage::start) return use(StartStage<D>());
  if (stage == Stage::record) return use(RecordStage<D, false>());
  if (stage == Stage::finish) return use(RecordStage<D, true>());
  if (stage == Stage::draw && !launch.form.by_moments) return use(DrawSamplesStage<D>());
  if constexpr (is_small<Lane<D>>) {
    if (stage == Stage::draw) return use(DrawMomentsStage<D>());
  }
  constexpr Tailoring general = is_small<Lane<D>> ? Tailoring::moments : Tailoring::none;
  constexpr Tailoring tailored = is_small<Lane<D>> ? Tailoring::rule : general;
  if (stage == Stage::advance && launch.precision == Precision::mixed) {
    return with_gpu_code<tailored>(launch.form,
                                   [&](auto code) { use(single::AdvanceStage<D, decltype(code), false>()); });
  }
  with_gpu_code<general>(launch.form, [&](auto code) {
    if (launch.precision == Precision::mixed) return use(single::AdvanceStage<D, decltype(code), true>());
    if (stage == Stage::advance) return use(AdvanceStage<D, decltype(code), false>());
    use(AdvanceStage<D, decltype(code), true>());
  });
}

template <class Use>
void with_stage(Stage stage, const Launch& launch, Use use) {
  with_dimension(launch.dimension, [&](auto dimension) { with_stage(dimension, stage, launch, use); });
}

}  // namespace icasweep::cuda
