// Takes a pack's groups through stretches of updates, in this namespace's precision.
template <class Layout>
class Updater final : GroupEvents<Layout> {
  using KeptLayout = PreciseLayout<Layout>;
  using Kept = precise::Group<KeptLayout>;

 public:
  // So many of the pack's groups work as one.
  static constexpr int together = Layout::wide ? 1 : parts;

  Updater(Job& job, TrialRange trials, std::size_t groups, precise::Kicker<KeptLayout>& kicker, StepDecays& decays,
          std::span<precise::Turn<KeptLayout>> turns)
      : job_(job),
        layout_{job.dimension},
        batch_size_(static_cast<int>(job.family.batch_size)),
        update_(choose_update(job)),
        kicker_(kicker),
        decays_(decays),
        turns_(turns),
        groups_((groups + together - 1) / together),
        partners_(groups_.size()),
        hot_rows_(layout_, is_single ? groups_.size() * job.needs.kept_rows(job.dimension) : 0),
        cold_rows_(layout_, is_single ? groups_.size() * 2 * job.dimension : 0),
        scratch_(layout_, is_single ? job.needs.scratch_rows : 0),
        noise_(job, trials) {
    ICA_FOR(part, precise::trial_parts(trials)) {
      const TrialRange own = precise::trial_part(trials, part);
      if (job.form().by_moments) {
        moments_.push_back(precise::moment_source(job, own));
      } else {
        samples_.emplace_back(KeptLayout{job.dimension}, job, own, is_single ? slice_size : batch_size_);
      }
    }
    if (is_single) batch_ = {layout_, moments_.empty() ? batch_size_ : moments_[0]->vectors / job.dimension};
    for (int index = 0; is_single && index < std::ssize(groups_); ++index) {
      lay_out(groups_[index].run, job.needs, hot_rows_.matrix(), cold_rows_.matrix(), index);
    }
  }

  // Makes the updates after number `start`, up to `last` or until a group has no running lane. Returns where it ended.
  ICA_ROUTINE std::int64_t advance(std::span<Kept* const> live, std::int64_t start, std::int64_t last) {
    const std::size_t count = (live.size() + together - 1) / together;
    for (std::size_t index = 0; index < count; ++index) pair_up(index, live.subspan(index * together));
    PackUpdate<Layout> call{
        {}, groups_.data(), groups_.data() + count, nullptr, batch_size_, job_.form().rule, scratch(), this};
    last_ = last;
    for (iteration_ = start; iteration_ < last_;) {
      ++iteration_;
      call.now = {iteration_, splat(static_cast<double>(iteration_ - start)),
                  is_averaged(iteration_, job_.family.iterations), next_noise(), next_turn()};
      call.is_usual = !call.now.averaged && call.now.turn == nullptr;
      call.batch = next_batch();
      if (decays_.any()) decay_rates(count);
      update_(call);
    }
    for (std::size_t index = 0; index < count; ++index) {
      RunState<Layout>& run = groups_[index].run;
      partners_[index].working_copy.give_back(run, job_.needs);
      ICA_FOR(number, run.watch_count) partners_[index].working_copy.end_watch(run.watch_number(number), number, start);
    }
    return last_;
  }

 private:
  struct Partners {
    Kept* groups[parts];  // a group with no partner stands twice
    WorkingCopy<Layout> working_copy;
    std::vector<Watch> more_watches;
  };

  static UpdateGroups<Layout> choose_update(const Job& job) {
    const PlugIn* plug_in = job.family.plug_in.get();
    return plug_in == nullptr
               ? built_in_update(job.form(), Layout{job.dimension})
               : reinterpret_cast<UpdateGroups<Layout>>(plug_in->update(is_single, Layout::wide, job.dimension));
  }

  Scratch<Layout> scratch() {
    if constexpr (is_single) {
      return scratch_.scratch();
    } else {
      return kicker_.scratch();
    }
  }

  void pair_up(std::size_t index, std::span<Kept* const> live) {
    Partners& partners = partners_[index];
    RunState<Layout>& run = groups_[index].run;
    run.watch_count = 0;
    ICA_FOR(part, parts) {
      partners.groups[part] =
          live[std::min<std::size_t>({static_cast<std::size_t>(part), together - 1, live.size() - 1})];
      partners.working_copy.kept[part] = &partners.groups[part]->run;
      run.watch_count = std::max(run.watch_count, partners.working_copy.kept[part]->watch_count);
    }
    partners.more_watches.resize(run.watch_count - 1);
    run.more_watches = partners.more_watches.data();
    ICA_FOR(number, run.watch_count) partners.working_copy.start_watch(run.watch_number(number), number);
    take(groups_[index], partners);
  }

  ICA_ROUTINE void take(WorkingGroup<Layout>& group, const Partners& partners) {
    partners.working_copy.take(group.run, job_.needs);
    group.next_kick = std::min(partners.groups[0]->next_kick, partners.groups[parts - 1]->next_kick);
  }

  ICA_KERNEL Real* next_batch() {
    if constexpr (is_single) {
      const Matrix<Layout> batch = batch_.matrix();
      if (!moments_.empty()) {
        narrow_rows(Matrix<LaneLayout<Fixed<1>>>{batch.data, {}}, next_moments(), moments_[0]->vectors);
        return batch.data;
      }
      for (int first = 0; first < batch_size_; first += slice_size) {
        const int count = std::min(slice_size, batch_size_ - first);
        narrow_rows(batch.from_row(first), next_samples(count), count);
      }
      return batch.data;
    } else {
      return reinterpret_cast<Real*>((moments_.empty() ? next_samples(batch_size_) : next_moments()).first[0]);
    }
  }
  ICA_KERNEL PreciseMatrix next_moments() {
    PreciseMatrix next = PreciseMatrix::of_one<Layout>(moments_[0]->next());
    if (moments_.size() > 1) next.first[parts - 1] = moments_[1]->next();
    return next;
  }
  ICA_KERNEL PreciseMatrix next_samples(int count) {
    PreciseMatrix next = PreciseMatrix::of_one<Layout>(samples_[0].take(count).data);
    if (samples_.size() > 1) next.first[parts - 1] = samples_[1].take(count).data;
    return next;
  }

  ICA_KERNEL Real* next_noise() {
    if (noise_.rows() == 0) return nullptr;
    PreciseMatrix drawn = PreciseMatrix::of_one<Layout>(noise_.draw(0, iteration_));
    if (samples_.size() > 1) drawn.first[parts - 1] = noise_.draw(1, iteration_);
    narrow_rows(rounded_noise_.matrix(), drawn, noise_.rows());
    return rounded_noise_.matrix().data;
  }

  ICA_KERNEL Real* next_turn() {
    if (turns_.empty()) return nullptr;
    PreciseMatrix turn{};
    for (auto& own : turns_) own.advance_to(iteration_);
    if (turns_.front().now() == nullptr) return nullptr;
    ICA_FOR(part, parts) turn.set_part<Layout>(part, turns_[part % turns_.size()].now());
    narrow_rows(rounded_turn_.matrix(), turn, job_.dimension);
    return rounded_turn_.matrix().data;
  }

  ICA_KERNEL void decay_rates(std::size_t count) {
    const double* decays = decays_.at(iteration_, job_.family.iterations);
    for (std::size_t index = 0; index < count; ++index) {
      Precise rates[parts];
      ICA_FOR(part, parts) rates[part] = partners_[index].groups[part]->decayed_rate(decays);
      groups_[index].run.rate = narrow(rates);
    }
  }

  void kick(WorkingGroup<Layout>& group) override {
    const Partners& partners = partners_[&group - groups_.data()];
    partners.working_copy.give_back(group.run, job_.needs);
    for (Kept* kept : partners.groups) {
      if (kept->next_kick == iteration_) kicker_.kick(*kept, iteration_);
    }
    take(group, partners);
  }

  void may_have_diverged(WorkingGroup<Layout>& group) override {
    const Partners& partners = partners_[&group - groups_.data()];
    partners.working_copy.give_back(group.run, job_.needs);
    for (Kept* kept : partners.groups) {
      kicker_.retire_diverged(*kept, iteration_);
      if (kept->running == 0) last_ = iteration_;
    }
    take(group, partners);
  }

  Job& job_;
  Layout layout_;
  int batch_size_;
  UpdateGroups<Layout> update_;
  precise::Kicker<KeptLayout>& kicker_;
  StepDecays& decays_;
  std::span<precise::Turn<KeptLayout>> turns_;
  std::vector<WorkingGroup<Layout>> groups_;
  std::vector<Partners> partners_;  // [group]
  // One for each part of the trials.
  std::vector<precise::SampleStream<KeptLayout>> samples_;
  std::vector<std::unique_ptr<precise::MomentSource>> moments_;
  Rows<Layout> hot_rows_, cold_rows_, scratch_, batch_{layout_, 0};
  precise::AlgorithmNoise<KeptLayout> noise_;
  Rows<Layout> rounded_noise_{layout_, noise_.rows()};
  Rows<Layout> rounded_turn_{layout_, turns_.empty() ? 0 : layout_.size};
  std::int64_t iteration_ = 0;
  std::int64_t last_ = 0;
};
