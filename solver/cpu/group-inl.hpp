// A group is the runs that share one vector: one to a lane, or a single one in the wide layout.

struct Member {
  Path path;
  std::int64_t trial = 0;
  bool running = false;  // not if the lane is spare, or once it has diverged
};

// The lanes of a group that are kicked in the same way, at the same times.
struct alignas(64) KickedLanes {
  Real size;  // zero in the other lanes
  const KickOptions* options;
  KickClock clock;
  GuidedPace pace;
};

template <class Layout>
struct alignas(64) Group {
  static constexpr int capacity = Layout::wide ? 1 : lanes;

  std::int64_t next_kick = std::numeric_limits<std::int64_t>::max();
  int decay;  // where the step decay of every lane starts in the pack's page, or -1 if the lanes differ
  int running;
  RunState<Layout> run;

  Bits decay_of_lane;
  Turn<Layout>* turn = nullptr;  // of its trials, if the mixture moves
  std::vector<Watch> more_watches;
  std::array<Member, capacity> members;
  std::array<TrialSummary, capacity> measured;
  std::int64_t measured_at = -1;  // the count of updates that those describe
  std::vector<KickedLanes> kicked;
  std::vector<Rereading> rereadings;

  ICA_KERNEL Real decayed_rate(const double* decays) const {
    return run.rate * (decay >= 0 ? splat(decays[decay]) : gather(decays, decay_of_lane));
  }

  ICA_KERNEL Real* present_turn() const { return turn != nullptr ? turn->now() : nullptr; }

  void add_kicks(int index, const KickOptions& options) {
    auto alike = kicked.begin();
    while (alike != kicked.end() &&
           !(alike->options->kind == options.kind && alike->options->noise == options.noise &&
             alike->options->times == options.times && alike->options->decay == options.decay)) {
      ++alike;
    }
    if (alike == kicked.end()) alike = kicked.insert(alike, {splat(0), &options, KickClock(options), {}});
    set_lane<Layout>(alike->size, index, options.size);
    next_kick = std::min(next_kick, alike->clock.time());
  }

  void add_watch(int index, int number, Thresholds thresholds) {
    const Watch unused = Watch::unused();
    if (run.watch_count == 0) run.watch = unused;
    run.watch_count = std::max(run.watch_count, number + 1);
    more_watches.resize(run.watch_count - 1, unused);
    run.more_watches = more_watches.data();
    set_lane<Layout>(run.watch_number(number).total_limit, index, thresholds.total);
    set_lane<Layout>(run.watch_number(number).row_limit, index, thresholds.row);
    run.bounds_rows = run.bounds_rows || thresholds.row != never;
  }

  // A lane with no run holds I and never moves, so it can neither diverge nor turn subnormal.
  void idle(int index, int state_rows) {
    lane_matrix(run.transfer, index).setIdentity();
    ICA_FOR_VECTORS(r, c, state_rows, run.state.layout) set_lane<Layout>(run.state(r, c), index, 0);
    set_lane<Layout>(run.rate, index, 0);
    set_lane<Layout>(run.max_norm, index, never);
    set_lane<Layout>(run.size_limit, index, never);
    for (KickedLanes& lanes_kicked : kicked) set_lane<Layout>(lanes_kicked.size, index, 0);
    running -= members[index].running ? 1 : 0;
    members[index].running = false;
  }
};
