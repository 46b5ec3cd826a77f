// Stands in for the Updater where the algorithm is a batch method. A group is then one run, and a pack one trial.
class Refitter {
  using Kept = Group<WideLayout>;

 public:
  Refitter(Job& job, TrialRange trials, std::size_t /*groups*/, Kicker<WideLayout>& kicker, StepDecays& /*decays*/,
           std::span<Turn<WideLayout>> turns)
      : job_(job), kicker_(kicker), turns_(turns), stream_({job.dimension}, job, trials, slice_size) {}

  ICA_ROUTINE std::int64_t advance(std::span<Kept* const> live, std::int64_t start, std::int64_t last) {
    for (const Kept* group : live) last = std::min(last, next_refit(*group));
    for (std::int64_t iteration = start + 1; iteration <= last; ++iteration) {
      const bool averaged = is_averaged(iteration, job_.family.iterations);
      if (iteration < last && !averaged && turns_.empty()) continue;  // nothing has changed
      for (Turn<WideLayout>& turn : turns_) turn.advance_to(iteration);
      for (Kept* group : live) {
        if (iteration == last && next_refit(*group) == last) refit(*group, last);
        const UpdateContext now{iteration, splat(static_cast<double>(iteration)), averaged, nullptr,
                                group->present_turn()};
        const bool within = now.turn != nullptr ? watch_transfer<true>(group->run, now, kicker_.scratch())
                                                : watch_transfer(group->run, now, kicker_.scratch());
        if (!within) kicker_.retire_diverged(*group, iteration);
      }
    }
    return last;
  }

 private:
  std::int64_t next_refit(const Kept& group) const {
    const auto last = static_cast<std::int64_t>(group.rereadings.empty() ? 0 : group.rereadings.back().iteration);
    return separation::next_refit(options_of(group), job_.dimension, last);
  }
  const SolverOptions& options_of(const Kept& group) const {
    return job_.runs[group.members[0].path.first_run].options;
  }

  void refit(Kept& group, std::int64_t iteration) {
    const int d = job_.dimension;
    const std::int64_t count = iteration * job_.family.batch_size;
    while (std::ssize(samples_) < count * d) {
      const Matrix<WideLayout> slice = stream_.take(slice_size);
      ICA_FOR(l, slice_size) samples_.insert(samples_.end(), &lane(slice(l, 0), 0), &lane(slice(l, 0), 0) + d);
    }
    RunState<WideLayout>& run = group.run;
    separation::BatchFit fit{lane_matrix(run.transfer, 0), Eigen::VectorXd::Ones(d), !group.rereadings.empty()};
    const auto signs = [&] { return Eigen::VectorXd::Map(&lane(run.signs.sign(0), 0), d); };
    if (job_.needs.sign_rows > 0) fit.signs = signs();
    const double work = separation::refit(options_of(group), Eigen::MatrixXd::Map(samples_.data(), d, count), fit);
    lane_matrix(run.transfer, 0) = fit.unmixing;
    if (job_.needs.sign_rows > 0) signs() = fit.signs;
    group.rereadings.push_back({splat(work), static_cast<double>(iteration)});
  }

  Job& job_;
  Kicker<WideLayout>& kicker_;
  std::span<Turn<WideLayout>> turns_;
  SampleStream<WideLayout> stream_;
  std::vector<double> samples_;
};
