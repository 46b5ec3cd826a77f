// One thread's stretch of iterations, in this namespace's precision.
template <int D, class Code, bool Guided>
class AdvanceStage {
  using Layout = LaneLayout<Fixed<D>>;
  using Chosen = typename Code::Algorithm;

 public:
  ICA_KERNEL static void run(const cuda::Launch& launch, std::int64_t thread) {
    const cuda::ThreadTrial<D> own{launch, thread};
    cuda::TrialState<D> state = own.state;
    auto kept = own.run_of(state);
    const auto rule = Code::rule(launch.form.rule);
    const RunNeeds needs = run_needs(Chosen(), rule.score, D);
    Real hot[run_needs(Chosen(), Score::extended, D).kept_rows(D) * D] = {}, cold[2 * D * D] = {};
    RunState<Layout> run{};
    lay_out(run, needs, {hot, {}}, {cold, {}}, 0);
    run.watch_count = kept.watch_count;
    run.more_watches = static_cast<Watch*>(launch.working_watches) + own.first_place() + 1;
    const WorkingCopy<Layout> working_copy{{&kept}};
    working_copy.take(run, needs);
    working_copy.start_watch(run.watch, 0);
    for (int more = 1; more < run.watch_count; ++more) working_copy.start_watch(run.more_watches[more - 1], more);

    const cuda::Tick* ticks = launch.ticks + static_cast<std::int64_t>(own.path.timetable) * launch.length;
    for (int step = 0; step < launch.length && !state.diverged; ++step) {
      Real local[scratch_rows(D, Chosen()) * D];
      const Scratch<Layout> scratch{{local, {}}, needs.scratch_rows};
      const UpdateContext now{launch.done + step + 1, splat(step + 1),
                              is_averaged(launch.done + step + 1, launch.iterations)};
      run.rate = splat(kept.rate * ticks[step].step_decay);
      update<Chosen>(run, rule, batch(launch, own.trial, step), now, scratch);
      if (!conclude(run, now, DueKick{own, state, ticks[step], working_copy, run, needs}, scratch))
        state.diverged = has_diverged(kept);
    }

    working_copy.give_back(run, needs);
    working_copy.end_watch(run.watch, 0, launch.done);
    for (int more = 1; more < run.watch_count; ++more)
      working_copy.end_watch(run.more_watches[more - 1], more, launch.done);
    state.watch = kept.watch;
    state.ici_sum = kept.ici_sum[0];
    own.state = state;
  }

 private:
  struct DueKick {
    const cuda::ThreadTrial<D>& own;
    cuda::TrialState<D>& state;
    const cuda::Tick& tick;
    const WorkingCopy<Layout>& working_copy;
    RunState<Layout>& run;
    RunNeeds needs;

    ICA_KERNEL void operator()(std::int64_t /*iteration*/) const {
      const bool guided = own.path.kick == KickKind::guided;
      if (tick.kick == 0 || (guided && !Guided)) return;
      working_copy.give_back(run, needs);
      // Through memory: a matrix whose address is passed to a routine could not stay in registers.
      own.state = state;
      if (!guided) cuda::kick_at_random<D>(own.launch, own.thread, tick);
      if constexpr (Guided) {
        if (guided) cuda::kick_with_guidance<D>(own.launch, own.thread, tick);
      }
      state = own.state;
      working_copy.take(run, needs);
    }
  };

  ICA_KERNEL static auto batch(const cuda::Launch& launch, std::int64_t trial, int step) {
    if constexpr (Code::by_moments) {
      return SharedMoments<D>{static_cast<MomentBatch<D>*>(launch.batches) + trial * launch.draws_per_trial + step,
                              launch.batch_size};
    } else {
      const std::int64_t skipped = launch.done * launch.batch_size % draws_per_block;
      const std::int64_t first = trial * launch.draws_per_trial * draws_per_block + skipped +
                                 static_cast<std::int64_t>(step) * launch.batch_size;
      return SampleBatch<Layout>{{static_cast<Real*>(launch.batches) + first * D, {}}, launch.batch_size};
    }
  }
};
