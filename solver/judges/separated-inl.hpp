// Where the sources are known, tells after every update whether a run is separated. docs/solver.md defines that.

// For each output: the largest of its squared entries of V, the sum of the others, and a mark for the source that has
// the largest. The others are never found by subtraction, so a small ICI is as exact as a large one.
template <class Layout>
struct OutputPowers {
  Matrix<Layout> largest, others, source;

  // In lanes the marks are distinct powers of two, so one sum tells whether they all differ. Float32 holds 24 of them.
  ICA_KERNEL static double mark(int source) { return Layout::wide ? source : double(std::int64_t{1} << source); }

  // A NaN in V shows in `largest` or in `others`.
  ICA_KERNEL OutputPowers(Matrix<Layout> transfer, Scratch<Layout>& scratch)
      : largest(scratch.rows(1)), others(scratch.rows(1)), source(scratch.rows(1)) {
    ICA_FOR(c, transfer.layout.width()) {
      Real most = transfer(0, c) * transfer(0, c), rest = splat(0), found = splat(mark(0));
      ICA_FOR(k, transfer.layout.size - 1) {
        const Real power = transfer(k + 1, c) * transfer(k + 1, c);
        rest = k == 0 ? lesser(most, power) : rest + lesser(most, power);
        found = choose(most < power, splat(mark(k + 1)), found);
        most = greater(power, most);
      }
      largest(0, c) = most;
      others(0, c) = rest;
      source(0, c) = found;
    }
  }

  // At least the square of any entry of V.
  ICA_KERNEL Real bound() const {
    Real total = largest(0, 0) + others(0, 0);
    ICA_FOR(c, largest.layout.width() - 1) total = total + (largest(0, c + 1) + others(0, c + 1));
    return total;
  }

  template <class State>
  ICA_KERNEL void note_in(State& run, UpdateContext now, Scratch<Layout> scratch) const {
    const Ici found = ici(scratch);
    note_in(run.watch, found, run.bounds_rows, now.in_stretch, scratch);
    ICA_FOR(more, run.watch_count - 1) note_in(run.more_watches[more], found, run.bounds_rows, now.in_stretch, scratch);
    if (now.averaged) [[unlikely]] {
      // An output that holds no source at all makes it NaN, which counts as the worst case.
      const Real value = found.numerator / found.denominator;
      const Real worst = splat(largest.layout.size * (largest.layout.size - 1));
      ICA_FOR(part, parts) run.ici_sum[part] = run.ici_sum[part] + widen(choose(value < worst, value, worst), part);
    }
  }

 private:
  struct Ici {
    Real numerator, denominator;
  };

  // With two sources an update is so short that a division would show.
  ICA_KERNEL Ici ici(Scratch<Layout> scratch) const {
    if (largest.layout.size == 2) {
      return {mul_add(others.entry(0, 0), largest.entry(0, 1), others.entry(0, 1) * largest.entry(0, 0)),
              largest.entry(0, 0) * largest.entry(0, 1)};
    }
    const auto terms = scratch.rows(1);
    ICA_FOR(c, largest.layout.width()) terms(0, c) = others(0, c) / largest(0, c);
    return {row_total(terms), splat(1)};
  }

  ICA_KERNEL Mask sources_differ(Scratch<Layout> scratch) const {
    const int d = source.layout.size;
    if constexpr (Layout::wide) {
      const auto taken = scratch.rows(1);
      clear_rows(taken, 1);
      ICA_FOR(i, d) taken.set_entry(0, static_cast<int>(first_lane(source.entry(0, i))), splat(1));
      return row_total(taken) == splat(d);
    } else {
      return row_total(source) == splat(mark(d) - 1);
    }
  }

  ICA_KERNEL void note_in(Watch& watch, Ici found, bool bounds_rows, Real iteration, Scratch<Layout> scratch) const {
    Mask separated = found.numerator < watch.total_limit * found.denominator;
    if (is_small<Layout> || any_of(separated)) separated = both(separated, sources_differ(scratch));
    if (!is_small<Layout> && bounds_rows && any_of(separated)) {
      ICA_FOR(i, others.layout.size) {
        separated = both(separated, others.entry(0, i) <= watch.row_limit * largest.entry(0, i));
      }
    }
    watch.note(separated, iteration);
  }
};

// W times the present mixture, given Qᵀ.
template <class Layout>
ICA_KERNEL Matrix<Layout> turned(Matrix<Layout> transfer, Real* turn, Scratch<Layout>& scratch) {
  const auto product = scratch.square();
  multiply<Product::assign>(product, Matrix<Layout>{turn, transfer.layout}, transfer);
  return product;
}

// Notes the state after an update. Returns false if some lane may have diverged.
template <bool Turned = false, class State, class Layout>
ICA_KERNEL bool watch_transfer(State& run, UpdateContext now, Scratch<Layout> scratch) {
  Matrix<Layout> transfer = scratch.view(run.transfer);
  if constexpr (Turned) transfer = turned(transfer, now.turn, scratch);
  const OutputPowers<Layout> powers(transfer, scratch);
  if (run.watched) powers.note_in(run, now, scratch);
  return all_of(powers.bound() < run.size_limit * run.size_limit);
}
