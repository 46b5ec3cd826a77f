// Draws in their order, for the trials of a pack.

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
class alignas(64) DrawStream {
  using Draws = SampleDraws<Layout>;

 public:
  // take() is never asked for more than `most` samples. If a `share` is given, the slots take turns of that many
  // rounds, and each lane gets only what it has drawn itself.
  DrawStream(Layout layout, const SourceTables& tables, Key key, TrialRange trials, int most, int share = 0)
      : lanes_(trials),
        draws_(layout, tables, key),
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
