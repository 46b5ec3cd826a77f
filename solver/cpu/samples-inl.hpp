// The sources' samples, drawn once for all the runs of a pack.

// In mixed precision a pack may have trials for two vectors of float64. Each part of them has samples of its own.
inline int trial_parts(TrialRange trials) { return trials.count > lanes ? 2 : 1; }
inline TrialRange trial_part(TrialRange trials, int part) {
  return {trials.first + part * lanes, std::min<std::int64_t>(trials.count, lanes)};
}

// Lane l belongs to trial first + l % count. With fewer trials than lanes, the lanes fall into slots, each of which has
// every trial once. The slots draw different samples, which are then spread over all lanes.
template <class Layout>
struct TrialLanes {
  Bits trial, own_lane;
  int count, slots;

  explicit TrialLanes(TrialRange trials)
      : count(static_cast<int>(trials.count)), slots(Layout::wide ? 1 : lanes / count) {
    ICA_FOR(l, lanes) lane(own_lane, l) = l % count;
    trial = own_lane + splat_bits(trials.first);
  }
  ICA_KERNEL Real from_slot(Real values, int slot) const {
    return permute(values, own_lane + splat_bits(slot * count));
  }
};

template <class Layout>
class alignas(64) SampleStream {
  using Draws = SampleDraws<Layout>;

 public:
  // take() is never asked for more than `most` samples. If a `share` is given, the slots take turns of that many
  // rounds, and each lane gets only what it has drawn itself.
  SampleStream(Layout layout, const Job& job, TrialRange trials, int most, int share = 0)
      : lanes_(trials),
        draws_(layout, job),
        spreads_(share == 0 && lanes_.slots > 1),
        share_(std::max(share, 1)),
        buffer_(layout, most + Draws::round * lanes_.slots) {
    ICA_FOR(l, lanes) lane(next_block_, l) = Layout::wide ? 0 : std::int64_t{l / lanes_.count} * share_ * Draws::blocks;
  }

  ICA_KERNEL const TrialLanes<Layout>& trial_lanes() const { return lanes_; }

  // The next `count` samples, one to a row; valid until the next call.
  ICA_KERNEL Matrix<Layout> take(int count) {
    if (begin_ + count > end_) refill(count);
    begin_ += count;
    return buffer_.matrix().from_row(begin_ - count);
  }

 private:
  ICA_ROUTINE void refill(int count) {
    const Matrix<Layout> buffer = buffer_.matrix();
    copy_rows(buffer, buffer.from_row(begin_), end_ - begin_);
    end_ -= begin_;
    begin_ = 0;
    while (end_ < count) {
      const Matrix<Layout> drawn = buffer.from_row(end_);
      draws_.draw(drawn, lanes_.trial, next_block_);
      if (++rounds_in_turn_ == share_) rounds_in_turn_ = 0;
      const std::int64_t others = rounds_in_turn_ == 0 ? std::int64_t{lanes_.slots - 1} * share_ : 0;
      next_block_ = next_block_ + splat_bits((1 + others) * Draws::blocks);
      end_ += Draws::round * (spreads_ ? lanes_.slots : 1);
      if (!spreads_) continue;
      const int vectors = Draws::round * buffer.layout.size;
      for (int slot = lanes_.slots - 1; slot >= 0; --slot) {
        ICA_FOR(v, vectors) drawn.data[slot * vectors + v] = lanes_.from_slot(drawn.data[v], slot);
      }
    }
  }

  Bits next_block_;
  TrialLanes<Layout> lanes_;
  Draws draws_;
  bool spreads_;
  int share_;
  int rounds_in_turn_ = 0;
  Rows<Layout> buffer_;
  int begin_ = 0;
  int end_ = 0;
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
  MomentStream(const Job& job, TrialRange trials)
      : size_(static_cast<int>(job.family.batch_size)),
        whiteness_(job.family.whiteness),
        stream_({D}, job, trials, slice_size, size_) {
    vectors = batch_.vectors(whiteness_);
  }

  Real* next() override {
    const TrialLanes<Layout>& trials = stream_.trial_lanes();
    if (trials.slots == 1) {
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
  SampleStream<Layout> stream_;
  int in_turn_ = 0;
  int slot_ = 0;
};

inline std::unique_ptr<MomentSource> moment_source(const Job& job, TrialRange trials) {
  if (job.dimension == 2) return std::make_unique<MomentStream<2>>(job, trials);
  if (job.dimension == 3) return std::make_unique<MomentStream<3>>(job, trials);
  return std::make_unique<MomentStream<4>>(job, trials);
}

// The first samples of a pack's trials, drawn again as guided kicks come to need them.
template <class Layout>
class SampleWindow {
 public:
  SampleWindow(Layout layout, const Job& job, TrialRange trials, std::vector<CacheLine>& memory)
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
