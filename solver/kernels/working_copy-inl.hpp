// Runs are kept in float64, where they are kicked and measured. A stretch of updates works on a copy in its own
// precision, with the lanes of one kept run for each part of a vector. In double precision, only numbers are copied.
template <class Layout>
struct WorkingCopy {
  using Kept = precise::RunState<PreciseLayout<Layout>>;

  Kept* kept[parts];

  // In single precision, the copy must point to memory of its own.
  ICA_KERNEL void take(RunState<Layout>& run, RunNeeds needs) const {
    run.watched = kept[0]->watched;
    run.bounded = run.bounds_rows = false;
    Precise constants[most_constants][parts];
    ICA_FOR(part, parts) {
      run.ici_sum[part] = kept[part]->ici_sum[0];
      run.bounded = run.bounded || kept[part]->bounded;
      run.bounds_rows = run.bounds_rows || kept[part]->bounds_rows;
      ICA_FOR(number, most_constants) constants[number][part] = kept[part]->constants[number];
    }
    ICA_FOR(number, most_constants) run.constants[number] = narrow(constants[number]);
    run.rate = narrowed(&Kept::rate);
    run.max_norm = narrowed(&Kept::max_norm);
    run.size_limit = splat(0.5) * narrowed(&Kept::size_limit);  // so that rounding cannot hide a divergence
    if constexpr (is_single) {
      const int d = run.transfer.layout.size;
      run.total = matrix(&Kept::transfer);
      narrow_rows(run.transfer, run.total, d);
      narrow_rows(run.state, matrix(&Kept::state), needs.state_rows);
      narrow_rows(run.signs.state, signs(), needs.sign_rows);
      if (needs.mixing) narrow_rows(run.mixing, matrix(&Kept::mixing), d);
      if (needs.mixing || run.bounded) narrow_rows(run.inverse_mixing, matrix(&Kept::inverse_mixing), d);
    } else {
      run.transfer = kept[0]->transfer;
      run.state = kept[0]->state;
      run.signs = kept[0]->signs;
      run.mixing = kept[0]->mixing;
      run.inverse_mixing = kept[0]->inverse_mixing;
    }
  }

  // V needs no giving back, since it is summed where it is kept.
  ICA_KERNEL void give_back(const RunState<Layout>& run, RunNeeds needs) const {
    ICA_FOR(part, parts) kept[part]->ici_sum[0] = run.ici_sum[part];
    if constexpr (is_single) {
      widen_rows(matrix(&Kept::state), run.state, needs.state_rows);
      widen_rows(signs(), run.signs.state, needs.sign_rows);
    }
  }

  // The copy's watches count from the start of the stretch, where 0 stands for any earlier time.
  ICA_KERNEL void start_watch(Watch& watch, int index) const {
    Precise total_limit[parts], row_limit[parts], since[parts];
    ICA_FOR(part, parts) {
      const precise::Watch own =
          index < kept[part]->watch_count ? kept[part]->watch_number(index) : precise::Watch::unused();
      total_limit[part] = own.total_limit;
      row_limit[part] = own.row_limit;
      since[part] = own.separated_since;
    }
    watch = {narrow(total_limit), narrow(row_limit), splat(never),
             choose(narrow(since) < splat(never), splat(0), splat(never))};
  }
  ICA_KERNEL void end_watch(const Watch& watch, int index, std::int64_t start) const {
    const Precise earlier = precise::splat(static_cast<double>(start));
    ICA_FOR(part, parts) {
      if (index >= kept[part]->watch_count) continue;
      precise::Watch& own = kept[part]->watch_number(index);
      const Precise since = widen(watch.separated_since, part);
      own.separated_since = precise::choose(precise::splat(0) < since, earlier + since, own.separated_since);
      own.first_hit = precise::lesser(own.first_hit, earlier + widen(watch.first_hit, part));
    }
  }

 private:
  ICA_KERNEL Real narrowed(Precise Kept::* field) const {
    Precise values[parts];
    ICA_FOR(part, parts) values[part] = kept[part]->*field;
    return narrow(values);
  }
  ICA_KERNEL PreciseMatrix matrix(precise::Matrix<PreciseLayout<Layout>> Kept::* field) const {
    PreciseMatrix found{};
    ICA_FOR(part, parts) found.set_part<Layout>(part, (kept[part]->*field).data);
    return found;
  }
  ICA_KERNEL PreciseMatrix signs() const {
    PreciseMatrix found{};
    ICA_FOR(part, parts) found.set_part<Layout>(part, kept[part]->signs.state.data);
    return found;
  }
};
