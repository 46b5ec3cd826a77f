// Noise, drift and jumps. Runs keep the mixture M with which they began. When it has become M Q, and the sensors add n,
// the updates are given Q s + M⁻¹ n in place of s, and runs are judged by V Q. So no algorithm or kick knows of these.

// Gives each lane the matrix of its trial.
template <class Layout, class Make>
void set_by_trial(Matrix<Layout> matrix, TrialRange trials, Make matrix_of) {
  ICA_FOR(l, Layout::wide ? 1 : lanes) {
    if (l < trials.count) lane_matrix(matrix, l) = matrix_of(trials.first + l);
    if (l >= trials.count) lane_matrix(matrix, l) = lane_matrix(matrix, l % trials.count);
  }
}

// Q, from one update to the next.
template <class Layout>
class Turn {
 public:
  Turn(Layout layout, Job& job, TrialRange trials)
      : rows_(layout, 4 * layout.size),
        drifts_(job.problem().drift != 0),
        before_jump_(job.problem().updates_before_jump(job.family.batch_size)) {
    set_diagonal(square(0), splat(1));
    if (drifts_) set_by_trial(square(drift), trials, [&](std::int64_t trial) { return job.starts.turns(trial).drift; });
    if (before_jump_ != never)
      set_by_trial(square(jump), trials, [&](std::int64_t trial) { return job.starts.turns(trial).jump; });
  }

  // Qᵀ, or null for as long as it is I.
  ICA_KERNEL Real* now() { return moved_ ? square(current_).data : nullptr; }

  ICA_KERNEL void advance_to(std::int64_t update) {
    for (; done_ < update; ++done_) {
      if (drifts_) turn_by(drift);
      if (static_cast<double>(done_) == before_jump_) turn_by(jump);
    }
  }

 private:
  static constexpr int drift = 2, jump = 3;  // Q takes turns between the squares 0 and 1

  ICA_KERNEL Matrix<Layout> square(int index) { return rows_.matrix().from_row(index * rows_.matrix().layout.size); }
  ICA_KERNEL void turn_by(int step) {
    multiply<Product::assign>(square(1 - current_), square(step), square(current_));
    current_ = 1 - current_;
    moved_ = true;
  }

  Rows<Layout> rows_;
  bool drifts_;
  double before_jump_;
  bool moved_ = false;
  int current_ = 0;
  std::int64_t done_ = 0;
};

template <class Layout>
class alignas(64) Disturbance {
 public:
  Disturbance(Layout layout, Job& job, TrialRange trials, int most)
      : turn_(layout, job, trials),
        batch_size_(job.family.batch_size),
        levels_(noise_levels(job.problem())),
        outlier_limit_((2 * job.problem().outlier_share - 1) * std::numbers::sqrt3),
        changed_(layout, most),
        from_sensors_(layout, layout.size) {
    if (!job.problem().is_noisy()) return;
    noise_.emplace(layout, gaussian_tables(), Key{job.seed, Purpose::noise}, trials, most);
    static const SourceTables uniform(std::array{Law()});
    if (job.problem().outlier_share > 0)
      outliers_.emplace(Layout{1}, uniform, Key{job.seed, Purpose::outliers}, trials, most);
    set_by_trial(from_sensors_.matrix(), trials,
                 [&](std::int64_t trial) { return job.starts.of(0, trial).from_sensors(); });
  }

  // Takes the samples in their order. The result is valid until the next call.
  ICA_ROUTINE Matrix<Layout> applied_to(Matrix<Layout> sources, int count) {
    const Matrix<Layout> changed = changed_.matrix();
    const Layout layout = changed.layout;
    for (int first = 0, length = 0; first < count; first += length, left_in_batch_ -= length) {
      if (left_in_batch_ == 0) {
        turn_.advance_to(++update_);
        left_in_batch_ = batch_size_;
      }
      length = static_cast<int>(std::min<std::int64_t>(count - first, left_in_batch_));
      if (Real* const turn = turn_.now()) {
        multiply<Product::assign>(changed.from_row(first), sources.from_row(first), {turn, layout}, length,
                                  layout.size);
      } else {
        copy_rows(changed.from_row(first), sources.from_row(first), length);
      }
    }
    if (noise_) multiply<Product::add>(changed, scaled_noise(count), from_sensors_.matrix(), count, layout.size);
    return changed;
  }

 private:
  // Two independent Gaussians add up to one, so an outlier is the sample's own noise on a larger scale.
  ICA_KERNEL Matrix<Layout> scaled_noise(int count) {
    const Matrix<Layout> noise = noise_->take(count), chances = outliers_ ? outliers_->take(count) : noise;
    const Real usual = splat(levels_.usual), gross = splat(outliers_ ? levels_.of_outliers : levels_.usual);
    ICA_FOR(l, count) {
      const Real level = choose(chances.entry(l, 0) < splat(outlier_limit_), gross, usual);
      ICA_FOR(c, noise.layout.width()) noise(l, c) = level * noise(l, c);
    }
    return noise;
  }

  std::optional<DrawStream<Layout>> noise_, outliers_;
  Turn<Layout> turn_;
  std::int64_t batch_size_;
  NoiseLevels levels_;
  double outlier_limit_;
  Rows<Layout> changed_, from_sensors_;
  std::int64_t update_ = 0;
  std::int64_t left_in_batch_ = 0;
};
