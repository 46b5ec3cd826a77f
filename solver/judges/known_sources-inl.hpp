// Judges a run by P = V = W A diag(σ), where the sources are known. docs/solver.md defines the measures.

// Takes the measures of a single run, as a judge names them.
struct NoteIn {
  TrialSummary& summary;
  ICA_KERNEL void operator()(double TrialSummary::* field, Real value) const { summary.*field = first_lane(value); }
};

template <class Layout>
ICA_KERNEL Mask has_diverged(const RunState<Layout>& run) {
  Mask within = splat(0) < splat(1);
  ICA_FOR(k, run.transfer.layout.size) {
    ICA_FOR(i, run.transfer.layout.size) within = both(within, absolute(run.transfer.entry(k, i)) <= run.size_limit);
  }
  return opposite(within);
}

// The sum over the outputs of (sum / max - 1) of their entries' sizes or squares. An output that holds no source at
// all counts as the worst case.
template <class Layout>
ICA_KERNEL Real interference(Matrix<Layout> transfer, bool squared, Scratch<Layout> scratch) {
  const int d = transfer.layout.size;
  const auto terms = scratch.rows(1);
  ICA_FOR(c, transfer.layout.width()) {
    Real sum = splat(0), largest = splat(0);
    ICA_FOR(k, d) {
      const Real size = squared ? transfer(k, c) * transfer(k, c) : absolute(transfer(k, c));
      sum = sum + size;
      largest = greater(largest, size);
    }
    terms(0, c) = choose(largest == splat(0), splat(d - 1), (sum - largest) / largest);
  }
  return row_total(terms);
}

// ICI cannot show these: it is also 0 when two outputs hold one source.
template <class Layout>
ICA_KERNEL Real missed_sources(Matrix<Layout> transfer, Scratch<Layout> scratch) {
  const OutputPowers<Layout> powers(transfer, scratch);
  Real missed = splat(0);
  ICA_FOR(k, transfer.layout.size) {
    Real is_missed = splat(1);
    ICA_FOR(i, transfer.layout.size)
      is_missed = choose(powers.source.entry(0, i) == splat(powers.mark(k)), splat(0), is_missed);
    missed = missed + is_missed;
  }
  return missed;
}

// Calls note(field, value) for the measures that are traced or, if `in_full`, for all.
template <class Layout, class Note>
ICA_KERNEL void measure_known_sources(Matrix<Layout> transfer, bool in_full, Note note, Scratch<Layout> scratch) {
  note(&TrialSummary::final_ici, interference(transfer, true, scratch));
  if (!in_full) return;
  note(&TrialSummary::final_missed, missed_sources(transfer, scratch));
  const int d = transfer.layout.size;
  const auto mirrored = scratch.square();
  transpose(mirrored, transfer, d);
  const Real both_ways = interference(transfer, false, scratch) + interference(mirrored, false, scratch);
  note(&TrialSummary::final_amari, both_ways / splat(2.0 * d * (d - 1)));
}
