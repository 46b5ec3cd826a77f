// Takes what a job wants to know out of the lanes: summaries, traces, and the iterates of an observed trial.
template <class Layout>
class Recorder {
 public:
  Recorder(Job& job, Layout layout) : job_(job), work_(layout, 2 * layout.size + 4) {
    if (job.judge == Judge::held_out) held_out_.emplace(job.family, layout);
    for (const Trace& trace : job.kept) outputs_.push_back({&trace, job.results.traces[trace.name].data()});
  }

  // Whether the groups of a pack that starts at this trial must be able to give W.
  bool needs_unmixing(std::int64_t trial) const {
    return job_.last_unmixing != nullptr ||
           std::ranges::any_of(job_.kept, [&](const Trace& trace) { return !trace.measure && trial < trace.trials; });
  }
  bool has_checkpoints(std::int64_t trial) const {
    return trial < std::max(job_.traces.ici_trials, job_.traces.unmixing_trials);
  }

  // Updates must pause here: at the end, or sooner if samples are held out.
  std::int64_t next_judgement() const { return held_out_ ? held_out_->next_rung() : job_.family.iterations; }

  void judge(std::span<Group<Layout>* const> groups, std::int64_t iteration) {
    if (!held_out_ || iteration != held_out_->next_rung()) return;
    for (Group<Layout>* group : groups) {
      const Real gradient_norm = held_out_->measure(group->run, NoteInLanes{*group});
      group->measured_at = iteration;
      ICA_FOR(number, group->run.watch_count) {
        Watch& watch = group->run.watch_number(number);
        watch.note(gradient_norm < watch.total_limit, splat(static_cast<double>(iteration)));
      }
    }
    held_out_->pass_rung();
  }

  ICA_ROUTINE void checkpoint(Group<Layout>& group, std::size_t checkpoint, std::int64_t iteration) {
    if (group.members[0].trial < job_.traces.ici_trials) measure(group, iteration, false);
    for (const Output& output : outputs_) {
      if (!output.trace->only_final) store(output, group, checkpoint);
    }
  }

  // The results of a trial that diverges are those with which the job began.
  ICA_ROUTINE void finish(Group<Layout>& group) {
    measure(group, job_.family.iterations, true);
    if (held_out_) held_out_->measure_end(group.run, NoteInLanes{group});
    for (const Output& output : outputs_) {
      if (output.trace->only_final) store(output, group, 0);
    }
    if (job_.last_unmixing != nullptr) *job_.last_unmixing = unmixing_of(group);
    ICA_FOR(l, group.capacity) {
      const auto& [path, trial, running] = group.members[l];
      for (int number = 0; running && number < path.runs; ++number) {
        TrialSummary& summary = job_.results.summaries[job_.place(path.first_run + number, trial)] = group.measured[l];
        summary.first_hit = lane(group.run.watch_number(number).first_hit, l);
        summary.settled_at = lane(group.run.watch_number(number).separated_since, l);
        summary.mean_ici = mean_ici_of(lane(group.run.ici_sum[0], l), summary, job_.family.iterations);
        decide_settling(summary, job_.family.iterations);
        Real work = work_up_to(splat(summary.settled_at), job_.work_per_update(), group.rereadings.data(),
                               group.rereadings.size());
        summary.work_to_settle = lane(work, l);
      }
    }
  }

  // An observed trial is in the first lane of its pack's only group.
  void before_kick(Group<Layout>& group) {
    if (job_.observe) iterate_.kick_change = unmixing_of(group);
  }
  void after_kick(Group<Layout>& group, std::int64_t number) {
    if (!job_.observe) return;
    iterate_.kick = number;
    iterate_.kick_change = unmixing_of(group) - iterate_.kick_change;
  }

  ICA_ROUTINE void show(Group<Layout>& group, std::int64_t iteration, bool diverged) {
    if (diverged && job_.last_unmixing != nullptr) *job_.last_unmixing = unmixing_of(group);
    if (!job_.observe) return;
    if (!held_out_) measure(group, iteration, true);
    iterate_.iteration = iteration;
    iterate_.unmixing = unmixing_of(group);
    iterate_.measures = diverged ? diverged_trial(job_.judge) : group.measured[0];
    for (const Measure& measure : measure_table) {
      if (!diverged && group.measured_at != iteration) iterate_.measures.*measure.field = std::nan("");
    }
    iterate_.separated = !diverged && lane(group.run.watch.separated_since, 0) != never;
    if (iterate_.kick == 0) iterate_.kick_change.setZero(job_.dimension, job_.dimension);
    job_.observe(iterate_);
    iterate_.kick = 0;
  }

 private:
  struct Output {
    const Trace* trace;
    float* values;
  };

  struct NoteInLanes {
    Group<Layout>& group;
    ICA_KERNEL void operator()(double TrialSummary::* field, Real value) const {
      ICA_FOR(l, group.capacity) group.measured[l].*field = lane(value, l);
    }
  };

  ICA_ROUTINE void measure(Group<Layout>& group, std::int64_t iteration, bool in_full) {
    if (!held_out_) {
      Scratch<Layout> scratch = work_.scratch();
      Real* const turn = group.present_turn();
      const Matrix<Layout> transfer = turn != nullptr ? turned(group.run.transfer, turn, scratch) : group.run.transfer;
      measure_known_sources(transfer, in_full, NoteInLanes{group}, scratch);
    }
    if (held_out_ && group.measured_at != iteration) held_out_->measure(group.run, NoteInLanes{group});
    group.measured_at = iteration;
  }

  void store(const Output& output, Group<Layout>& group, std::size_t checkpoint) {
    const Trace& trace = *output.trace;
    if (group.members[0].trial >= trace.trials) return;
    const auto field = trace.measure ? trace.measure->field : nullptr;
    if (field == nullptr) unmixing_of(group);
    const std::int64_t order = trace.order(job_.dimension), width = trace.width(job_.dimension);
    float* const point = output.values + checkpoint * order * order;
    ICA_FOR(l, group.capacity) {
      const auto& [path, trial, running] = group.members[l];
      if (!running || trial >= trace.trials) continue;
      const std::size_t place = job_.place(path.first_run, trial);
      ICA_FOR(number, path.runs) {
        float* entry = point + (place + number) * width;
        if (field != nullptr) {
          *entry = static_cast<float>(group.measured[l].*field);
          continue;
        }
        const LaneMatrix unmixing = lane_matrix(work_.matrix(), l);
        ICA_FOR(i, order) {
          ICA_FOR(j, order) *entry++ = static_cast<float>(unmixing(i, j));
        }
      }
    }
  }

  // Leaves every lane's W in work_, and gives the first.
  ICA_ROUTINE LaneMatrix unmixing_of(Group<Layout>& group) {
    recover_unmixing(work_.matrix(), group.run.transfer, group.run.inverse_mixing);
    return lane_matrix(work_.matrix(), 0);
  }

  Job& job_;
  Rows<Layout> work_;
  std::optional<HeldOutJudge<Layout>> held_out_;
  std::vector<Output> outputs_;
  Iterate iterate_;
};
