// What all runs share at one update.
struct UpdateContext {
  std::int64_t iteration;  // from 1
  Real in_stretch;         // the same, as the run's watches count
  bool averaged = false;   // whether it counts towards mean_ici
  Real* noise = nullptr;   // the algorithm's random matrices
  Real* turn = nullptr;    // Qᵀ, once the mixture has moved from M to M Q
};

// When a run was separated, by one pair of Thresholds.
struct alignas(sizeof(Real)) Watch {
  Real total_limit;
  Real row_limit;
  Real first_hit;
  Real separated_since;  // never, while it is not separated

  ICA_KERNEL static Watch unused() { return {splat(0), splat(never), splat(never), splat(never)}; }
  ICA_KERNEL void note(Mask separated, Real iteration) {
    separated_since = choose(separated, lesser(separated_since, iteration), splat(never));
    first_hit = lesser(first_hit, separated_since);
  }
};

// A run between two updates, or one in each lane. Its back end owns the memory to which it points. The solver iterates
// on V = W M, with M = A diag(σ) at the start, and holds every matrix transposed.
template <class Layout>
struct RunState {
  Watch watch;
  Real rate;        // step_size / L
  Real size_limit;  // an entry of V above this has diverged
  Matrix<Layout> transfer;
  PreciseMatrix total;  // in single precision, V before it is rounded
  SignEstimate<Layout> signs;
  Matrix<Layout> state;  // the algorithm's matrices
  Watch* more_watches;   // for further thresholds
  int watch_count;
  bool watched;  // after every update
  bool bounds_rows;
  bool bounded;

  Precise ici_sum[parts];
  Real max_norm;
  Real constants[most_constants];
  Matrix<Layout> mixing;
  Matrix<Layout> inverse_mixing;  // filled only if something needs it

  ICA_KERNEL Watch& watch_number(int index) { return index == 0 ? watch : more_watches[index - 1]; }
};

// unmixing = Wᵀ, given the inverse of `mixing`.
template <class Layout>
ICA_KERNEL void recover_unmixing(Matrix<Layout> unmixing, Matrix<Layout> transfer, Matrix<Layout> inverse_mixing) {
  multiply<Product::assign>(unmixing, inverse_mixing, transfer);
}

// Points run number `index` to its rows: those that every update touches, and the others.
template <class Layout>
ICA_KERNEL void lay_out(RunState<Layout>& run, RunNeeds needs, Matrix<Layout> hot, Matrix<Layout> cold, int index) {
  const int d = hot.layout.size;
  run.transfer = hot.from_row(index * needs.kept_rows(d));
  run.state = run.transfer.from_row(d);
  run.signs = {run.state.from_row(needs.state_rows)};
  run.mixing = cold.from_row(2 * index * d);
  run.inverse_mixing = run.mixing.from_row(d);
}
