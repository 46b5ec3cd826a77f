// One iteration of any algorithm, on any back end, is update() and then conclude(): kick, bound and measure.

// The run's rate has its decay.
template <class Chosen, class State, class Layout, class AnyRule, class Batch>
ICA_KERNEL void update(State& run, AnyRule rule, Batch batch, UpdateContext now, Scratch<Layout> scratch) {
  const Scorer<Layout, AnyRule> scorer{rule, {scratch.view(run.signs.state)}, scratch.rows(run.signs.sum_rows)};
  if (!Chosen::has_short_cuts) scorer.restart();  // it may never ask for the score
  Step<Chosen, Layout, AnyRule, Batch> step(run, scorer, batch, now, &scratch);
  Chosen::step(step);
  if (rule.score == Score::extended) scorer.signs.learn(scorer.sums, batch.size, step.iteration);
}

template <class Layout>
ICA_KERNEL void bound_norm(Transfer<Layout> transfer, Matrix<Layout> inverse_mixing, Real max_norm,
                           Scratch<Layout> scratch) {
  const Layout layout = inverse_mixing.layout;
  const auto unmixing = scratch.square();
  const auto squares = scratch.rows(1);
  recover_unmixing(unmixing, transfer.rounded, inverse_mixing);
  clear_rows(squares, 1);
  ICA_FOR_VECTORS(j, c, layout.size, layout) squares(0, c) = mul_add(unmixing(j, c), unmixing(j, c), squares(0, c));
  const Real squared_norm = row_total(squares);
  const Mask above = max_norm * max_norm < squared_norm;
  if (!any_of(above)) return;
  const Real scale = choose(above, max_norm / square_root(squared_norm), splat(1));
  ICA_FOR_VECTORS(k, c, layout.size, layout) transfer.scale(k, c, scale);
}

// What follows the update. `kick(iteration)` makes the kicks that are due, if any are. Returns false if some lane may
// have diverged.
template <bool Turned = false, class State, class Layout, class Kick>
ICA_KERNEL bool conclude(State& run, UpdateContext now, Kick kick, Scratch<Layout> scratch) {
  kick(now.iteration);
  if (run.bounded) [[unlikely]] {
    bound_norm({scratch.view(run.transfer), run.total}, scratch.view(run.inverse_mixing), run.max_norm, scratch);
  }
  return watch_transfer<Turned>(run, now, scratch);
}
