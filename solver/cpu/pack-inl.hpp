// A pack takes some runs × a few trials from their start to their end, all on one stream of samples.

template <class Layout>
class Pack {
 public:
  Pack(Job& job, Layout layout, std::size_t first_path, std::int64_t first_trial, PackShape shape)
      : job_(job),
        trials_{first_trial, shape.trials},
        members_(std::min(shape.runs, job.paths.size() - first_path) * shape.trials),
        groups_((members_ + Group<Layout>::capacity - 1) / Group<Layout>::capacity),
        hot_rows_(layout, groups_.size() * job.needs.kept_rows(layout.size)),
        cold_rows_(layout, groups_.size() * 2 * layout.size),
        recorder_(job, layout),
        kicker_(job, layout, trials_, recorder_) {
    for (int part = 0; job.problem().moves() && part < trial_parts(trials_); ++part)
      turns_.emplace_back(layout, job, trial_part(trials_, part));
    for (std::size_t g = 0; g < groups_.size(); ++g) {
      Group<Layout>& group = groups_[g];
      lay_out(group.run, job.needs, hot_rows_.matrix(), cold_rows_.matrix(), static_cast<int>(g));
      if (!turns_.empty()) group.turn = &turns_[g % turns_.size()];
      group.run.watched = job.judge == Judge::known_sources;
      if (job.needs.sign_rows > 0) group.run.signs.reset();
      for (int l = 0; l < group.capacity; ++l) {
        const std::size_t member = g * group.capacity + l;
        const std::int64_t trial = first_trial + static_cast<std::int64_t>(member % shape.trials);
        if (member < members_ && trial < job.trials.end()) {
          assign_lane(group, l, job.paths[first_path + member / shape.trials], trial);
        } else {
          group.idle(l, job.needs.state_rows);
        }
      }
      solves_ += group.running;
      live_.push_back(&group);
    }
    drop_finished();
  }

  // False if the job was abandoned.
  template <class AnyUpdater>
  bool solve() {
    const std::int64_t iterations = job_.family.iterations;
    const double d = job_.dimension;
    const auto size = static_cast<double>(job_.family.batch_size);
    const double operations = groups_.size() * d * hot_rows_.matrix().layout.width() *
                              (2 * size + std::min(d, size) + 16) * job_.family.breadth();
    const auto stretch = static_cast<std::int64_t>(std::clamp(3e7 / operations, 1.0, longest_stretch));
    AnyUpdater updater(job_, trials_, groups_.size(), kicker_, decays_, turns_);
    if constexpr (requires { updater.start(live_); }) updater.start(live_);
    for (Group<Layout>* group : live_) watch_transfer(group->run, {0, splat(0)}, kicker_.scratch());
    record();
    while (iteration_ < iterations && !live_.empty()) {
      const std::int64_t start = iteration_;
      iteration_ = updater.advance(live_, start, std::min(start + stretch, next_record()));
      drop_finished();
      record();
      const auto steps = static_cast<double>(iteration_ - start);
      if (!job_.progress.add(steps * solves_, steps * operations)) return false;
    }
    for (Group<Layout>* group : live_) recorder_.finish(*group);
    return job_.progress.add(static_cast<double>(iterations - iteration_) * solves_, 2000.0 * solves_);
  }

 private:
  // Where groups take turns between two parts of the trials, they must go on doing so.
  void drop_finished() {
    std::erase_if(live_, [&](const Group<Layout>* group) {
      const std::size_t index = group - groups_.data();
      return group->running == 0 && groups_[index ^ (trial_parts(trials_) - 1)].running == 0;
    });
  }

  bool checkpoint_remains() const {
    return checkpoint_ < job_.traces.checkpoints.size() && recorder_.has_checkpoints(trials_.first);
  }
  std::int64_t next_record() const {
    if (job_.observe) return iteration_ + 1;
    const std::int64_t end = recorder_.next_judgement();
    return checkpoint_remains() ? std::min(job_.traces.checkpoints[checkpoint_], end) : end;
  }
  void record() {
    recorder_.judge(live_, iteration_);
    if (job_.observe && !live_.empty()) recorder_.show(*live_.front(), iteration_, false);
    for (; checkpoint_remains() && job_.traces.checkpoints[checkpoint_] <= iteration_; ++checkpoint_) {
      for (Group<Layout>* group : live_) recorder_.checkpoint(*group, checkpoint_, iteration_);
    }
  }

  void assign_lane(Group<Layout>& group, int index, Path path, std::int64_t trial) {
    const SolverOptions& options = job_.runs[path.first_run].options;
    TrialStart& start = job_.starts.of(path.first_run, trial);
    RunState<Layout>& run = group.run;
    group.members[index] = {path, trial, true};
    ++group.running;
    lane_matrix(run.transfer, index) = start.transfer();
    lane_matrix(run.mixing, index) = start.mixing();
    if (options.max_norm || needs_inverse_) {
      lane_matrix(run.inverse_mixing, index) = start.inverse_mixing();
    }
    const RunConstants& constants = job_.constants[path.first_run];
    set_lane<Layout>(run.rate, index, constants.rate);
    set_lane<Layout>(run.size_limit, index, start.size_limit());
    set_lane<Layout>(run.max_norm, index, constants.max_norm);
    ICA_FOR(number, most_constants) set_lane<Layout>(run.constants[number], index, constants.of_algorithm[number]);
    ICA_FOR(number, path.runs) group.add_watch(index, number, job_.thresholds[path.first_run + number]);
    run.bounded = run.bounded || options.max_norm;

    const int decay = decays_.add(options.step_decay);
    lane(group.decay_of_lane, index) = decay;
    group.decay = index == 0 || group.decay == decay ? decay : -1;
    if (options.kick) group.add_kicks(index, *options.kick);
  }

  Job& job_;
  TrialRange trials_;
  std::size_t members_;  // spare lanes of missing trials included
  int solves_ = 0;
  std::vector<Group<Layout>> groups_;
  std::vector<Group<Layout>*> live_;
  Rows<Layout> hot_rows_, cold_rows_;
  StepDecays decays_;
  std::vector<Turn<Layout>> turns_;  // for each part of the trials, if the mixture moves
  Recorder<Layout> recorder_;
  Kicker<Layout> kicker_;
  bool needs_inverse_ = job_.needs.mixing || recorder_.needs_unmixing(trials_.first);
  std::int64_t iteration_ = 0;
  std::size_t checkpoint_ = 0;
};
