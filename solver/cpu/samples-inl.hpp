// The samples, drawn once for all the runs of a pack.

// What the updates see: the sources, as any disturbance has changed them.
template <class Layout>
class SampleStream {
 public:
  // As for a DrawStream. Only undisturbed samples can have a `share`.
  SampleStream(Layout layout, Job& job, TrialRange trials, int most, int share = 0)
      : sources_(layout, job.laws, {job.seed, Purpose::sources}, trials, most, share) {
    if (!job.family.disturbance.empty())
      disturbance_ = std::make_unique<Disturbance<Layout>>(layout, job, trials, most);
  }

  ICA_KERNEL const TrialLanes<Layout>& trial_lanes() const { return sources_.trial_lanes(); }

  ICA_KERNEL Matrix<Layout> take(int count) {
    const Matrix<Layout> sources = sources_.take(count);
    return disturbance_ ? disturbance_->applied_to(sources, count) : sources;
  }

 private:
  DrawStream<Layout> sources_;
  std::unique_ptr<Disturbance<Layout>> disturbance_;
};

// The moments of one batch after another.
class MomentSource {
 public:
  virtual ~MomentSource() = default;
  // The vectors of a MomentBatch, which are valid until the next call.
  virtual Real* next() = 0;

  int vectors = 0;
};

// Each slot sums batches of its own, so that one trial alone costs no more than one among many.
template <int D>
class alignas(64) MomentStream final : public MomentSource {
  using Layout = LaneLayout<int>;
  static constexpr int batches_in_turn = SampleDraws<Layout>::round;

 public:
  MomentStream(Job& job, TrialRange trials)
      : size_(static_cast<int>(job.family.batch_size)),
        whiteness_(job.family.whiteness),
        in_turns_(job.family.disturbance.empty()),
        stream_({D}, job, trials, slice_size, in_turns_ ? size_ : 0) {
    vectors = batch_.vectors(whiteness_);
  }

  Real* next() override {
    const TrialLanes<Layout>& trials = stream_.trial_lanes();
    if (trials.slots == 1 || !in_turns_) {
      batch_.assign(sum_batch(), whiteness_);
      return batch_.cubic[0];
    }
    if (slot_ == 0) turn_[in_turn_] = sum_batch();
    MomentSums<D> sums = turn_[in_turn_];
    for (Real& sum : sums.second) sum = trials.from_slot(sum, slot_);
    for (Real& sum : sums.fourth) sum = trials.from_slot(sum, slot_);
    batch_.assign(sums, whiteness_);
    if (++in_turn_ == batches_in_turn) {
      in_turn_ = 0;
      slot_ = (slot_ + 1) % trials.slots;
    }
    return batch_.cubic[0];
  }

 private:
  ICA_KERNEL MomentSums<D> sum_batch() {
    MomentSums<D> sums;
    sums.clear();
    for (int remaining = size_; remaining > 0; remaining -= slice_size) {
      const int count = std::min(remaining, slice_size);
      const Real* samples = stream_.take(count).data;
      for (int l = 0; l < count; ++l) sums.add(samples + l * D, whiteness_);
    }
    return sums;
  }

  MomentBatch<D> batch_;
  MomentSums<D> turn_[batches_in_turn];
  int size_;
  bool whiteness_;
  bool in_turns_;
  SampleStream<Layout> stream_;
  int in_turn_ = 0;
  int slot_ = 0;
};

inline std::unique_ptr<MomentSource> moment_source(Job& job, TrialRange trials) {
  if (job.dimension == 2) return std::make_unique<MomentStream<2>>(job, trials);
  if (job.dimension == 3) return std::make_unique<MomentStream<3>>(job, trials);
  return std::make_unique<MomentStream<4>>(job, trials);
}

// The first samples of a pack's trials, drawn again as guided kicks come to need them.
template <class Layout>
class SampleWindow {
 public:
  SampleWindow(Layout layout, Job& job, TrialRange trials, std::vector<CacheLine>& memory)
      : stream_(layout, job, trials, slice_size), layout_(layout), memory_(memory) {}

  StoredWindow<Layout> first(int count) {
    memory_.resize(std::max(memory_.size(), cache_lines_for(layout_, count + slice_size)));
    const Matrix<Layout> samples{reinterpret_cast<Real*>(memory_.data()), layout_};
    for (; drawn_ < count; drawn_ += slice_size)
      copy_rows(samples.from_row(drawn_), stream_.take(slice_size), slice_size);
    return {samples, count};
  }

 private:
  SampleStream<Layout> stream_;
  Layout layout_;
  std::vector<CacheLine>& memory_;
  int drawn_ = 0;
};

// The random matrices that an algorithm asks for. Each has a stream of its own, whichever others are asked for.
template <class Layout>
class AlgorithmNoise {
 public:
  AlgorithmNoise(const Job& job, TrialRange trials)
      : facts_(job.family.facts()),
        seed_(job.seed),
        trials_(trials),
        layout_{job.dimension},
        drawn_(layout_, 2 * rows()) {}

  int rows() const { return (facts_.normal_matrices + facts_.uniform_matrices) * layout_.size; }

  ICA_ROUTINE Real* draw(int part, std::int64_t iteration) {
    const Matrix<Layout> out = drawn_.matrix().from_row(part * rows());
    ICA_FOR(index, facts_.normal_matrices + facts_.uniform_matrices) {
      const bool normal = index < facts_.normal_matrices;
      const int stream = normal ? index : most_random_matrices + index - facts_.normal_matrices;
      draw_noise(out.from_row(index * layout_.size), normal ? KickNoise::gaussian : KickNoise::uniform,
                 gaussian_table(), {seed_, Purpose::algorithm}, TrialLanes<Layout>(trial_part(trials_, part)).trial,
                 2 * most_random_matrices * iteration + stream);
    }
    return out.data;
  }

 private:
  const AlgorithmFacts& facts_;
  std::uint64_t seed_;
  TrialRange trials_;
  Layout layout_;
  Rows<Layout> drawn_;
};
