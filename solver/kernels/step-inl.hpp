// All that an algorithm sees of a run during one update. Its terms are those of algebra-inl.hpp.
template <class Chosen, class Layout, class AnyRule, class Batch>
class Step {
 public:
  Unmixing<Layout, Chosen::equivariant> unmixing;  // W, which the step changes
  Identity<Layout> identity;
  Number rate;       // ν / L
  Number step_size;  // ν, with its decay
  double iteration;  // from 1
  int dimension;
  int batch_size;

  template <class State>
  ICA_KERNEL Step(State& run, Scorer<Layout, AnyRule> scorer, Batch batch, UpdateContext now, Scratch<Layout>* scratch)
      : unmixing(scratch, {scratch->view(run.transfer), run.total}, scratch->view(run.mixing),
                 scratch->view(run.inverse_mixing)),
        identity{{scratch}},
        rate{run.rate},
        step_size{rate.value * splat(batch.size)},
        iteration(static_cast<double>(now.iteration)),
        dimension(scratch->free.layout.size),
        batch_size(batch.size),
        transfer_(scratch->view(run.transfer)),
        mixing_(scratch->view(run.mixing)),
        state_(scratch->view(run.state)),
        noise_{now.noise, scratch->free.layout},
        constants_(run.constants),
        scorer_(scorer),
        batch_(batch),
        scratch_(scratch) {}

  // For structured bindings, in the order in which the algorithm declares them.
  ICA_KERNEL auto constants() const { return constants(std::make_index_sequence<Chosen::constants.size()>()); }
  ICA_KERNEL auto state() const { return state(std::make_index_sequence<Chosen::state_matrices>()); }

  ICA_KERNEL auto numbers() const { return numbers(std::make_index_sequence<Chosen::state_numbers>()); }
  ICA_KERNEL KeptSquare<Layout> state_of_output(int output, int which = 0) const {
    check_bound(output >= 0 && output < dimension && which >= 0 && which < Chosen::matrices_per_output);
    return state_matrix(Chosen::state_matrices + output * Chosen::matrices_per_output + which);
  }

  // Their entries are standard normal, or uniform from -1 to 1. Every run of a trial gets the same ones.
  ICA_KERNEL auto normal(int which = 0) const {
    static_assert(Chosen::normal_matrices > 0, "declare  static constexpr int normal_matrices = 1;");
    check_bound(which >= 0 && which < Chosen::normal_matrices);
    return std::numbers::sqrt3 * Square<Layout>(scratch_, noise_.from_row(which * dimension));
  }
  ICA_KERNEL auto uniform(int which = 0) const {
    static_assert(Chosen::uniform_matrices > 0, "declare  static constexpr int uniform_matrices = 1;");
    check_bound(which >= 0 && which < Chosen::uniform_matrices);
    return 1 * Square<Layout>(scratch_, noise_.from_row((Chosen::normal_matrices + which) * dimension));
  }

  ICA_KERNEL static Number number(double value) { return {splat(value)}; }

  // Counts from 0 to d - 1, and frees each round's temporary matrices for the next.
  struct Outputs {
    Scratch<Layout>* scratch;
    Scratch<Layout> before;
    int index;

    ICA_KERNEL Outputs begin() const { return *this; }
    ICA_KERNEL int end() const { return before.free.layout.size; }
    ICA_KERNEL bool operator!=(int last) const { return index != last; }
    ICA_KERNEL int operator*() const { return index; }
    ICA_KERNEL void operator++() {
      *scratch = before;
      ++index;
    }
  };
  ICA_KERNEL Outputs outputs() const { return {scratch_, *scratch_, 0}; }

  // x
  ICA_KERNEL auto batch() const {
    const Samples<Layout> sources{{scratch_}, batch_};
    if constexpr (Chosen::equivariant) {
      return sources;
    } else {
      return Mapped<Layout, Samples<Layout>, Multiplier<Layout>>(scratch_, sources, {mixing_});
    }
  }

  // f(y)
  template <Term T>
  ICA_KERNEL auto score(const T& y) const {
    static_assert(T::shape == Shape::batch, "the score is of a batch, such as s.unmixing * s.batch()");
    // This batch may be gone through any number of times, so the extended score's signs learn from a pass of their own.
    if (scorer_.rule.score == Score::extended) learn_signs();
    Scorer<Layout, AnyRule> scorer = scorer_;
    scorer.sums = scratch_->rows(scorer.signs.sum_rows);
    scorer.restart();
    return Mapped<Layout, T, ScoreMap>(scratch_, y, {scorer});
  }

  // The mean over the batch of each output: on the diagonal of a matrix, or in one of its columns.
  template <Term T>
  ICA_KERNEL auto mean(const T& batch) const {
    return (1.0 / batch_.size) * diagonal(RepeatedColumn<Layout>{{scratch_}, sums_of(batch)});
  }
  template <Term T>
  ICA_KERNEL auto mean_in_column(const T& batch, int column) const {
    check_bound(column >= 0 && column < dimension);
    return (1.0 / batch_.size) * RepeatedColumn<Layout>{{scratch_}, sums_of(batch), column};
  }

  // The mean of a bᵀ over the batch.
  template <Term Left, Term Right>
  ICA_KERNEL auto mean_outer(const Left& a, const Right& b) const {
    static_assert(Left::shape == Shape::batch && Right::shape == Shape::batch, "mean_outer() takes two batches");
    const Square<Layout> sum(scratch_);
    const Scratch<Layout> before = *scratch_;
    const auto d = sum.stored.layout.size;
    const auto left = scratch_->rows(slice_length<Layout>()), right = scratch_->rows(slice_length<Layout>());
    clear_rows(sum.stored, d);
    for (int first = 0; first < batch_.size; first += slice_length<Layout>()) {
      const auto count = slice_length<Layout>(batch_.size - first);
      a.load(first, count);
      stored_in(left, a, count);
      b.load(first, count);
      multiply<Product::add>(sum.stored, transposed(stored_in(right, b, count)), left, d, count);
    }
    *scratch_ = before;
    return (1.0 / batch_.size) * sum;
  }

  // I - F of the rule, at the present W.
  ICA_KERNEL auto gradient() const { return (-1.0 / batch_.size) * gradient_sum(); }

  // L (F - I) W, by the fastest way.
  ICA_KERNEL Square<Layout> descent_sum() const {
    static_assert(Chosen::equivariant);
    const Square<Layout> direction(scratch_);
    if constexpr (fixed_size<Layout> == 0) {
      if (has_low_rank(direction.stored.layout.size, batch_.size)) {
        sum_direction_by_factors(direction.stored, transfer_, batch_, scorer_, *scratch_);
        return direction;
      }
    }
    multiply<Product::assign>(direction.stored, transfer_, gradient_sum().stored);
    return direction;
  }

 private:
  struct ScoreMap {
    Scorer<Layout, AnyRule> scorer;
    template <class Count>
    ICA_KERNEL void operator()(Matrix<Layout> out, Matrix<Layout> in, Count count) const {
      scorer.apply(out, in, count);
    }
  };

  template <Term T>
  ICA_KERNEL Matrix<Layout> sums_of(const T& batch) const {
    static_assert(T::shape == Shape::batch, "a mean is of a batch; total() is for matrices");
    const auto sums = scratch_->rows(1);
    clear_rows(sums, 1);
    for (int first = 0; first < batch_.size; first += slice_length<Layout>()) {
      const auto count = slice_length<Layout>(batch_.size - first);
      batch.load(first, count);
      ICA_FOR_VECTORS(l, c, count, sums.layout) sums(0, c) = sums(0, c) + batch.at(l, c);
    }
    return sums;
  }

  ICA_KERNEL void learn_signs() const {
    const Scratch<Layout> before = *scratch_;
    gradient_sum();
    *scratch_ = before;
  }
  ICA_KERNEL KeptSquare<Layout> state_matrix(int index) const { return {scratch_, state_.from_row(index * dimension)}; }

  ICA_KERNEL Square<Layout> gradient_sum() const {
    const Square<Layout> sum(scratch_);
    sum_gradient(sum.stored, transfer_, batch_, scorer_, *scratch_);
    return sum;
  }

  template <std::size_t... Index>
  ICA_KERNEL auto constants(std::index_sequence<Index...> /*each*/) const {
    static_assert(sizeof...(Index) <= most_constants, "an algorithm may have 8 constants");
    return std::array<Number, sizeof...(Index)>{Number{constants_[Index]}...};
  }
  template <std::size_t... Index>
  ICA_KERNEL auto state(std::index_sequence<Index...> /*each*/) const {
    return std::array<KeptSquare<Layout>, sizeof...(Index)>{state_matrix(Index)...};
  }
  template <std::size_t... Index>
  ICA_KERNEL auto numbers(std::index_sequence<Index...> /*each*/) const {
    const auto rows = state_matrix(Chosen::state_matrices + dimension * Chosen::matrices_per_output).stored;
    return std::array<KeptNumber, sizeof...(Index)>{KeptNumber(rows.row(Index))...};
  }

  Matrix<Layout> transfer_, mixing_, state_, noise_;
  const Real* constants_;
  Scorer<Layout, AnyRule> scorer_;
  Batch batch_;
  Scratch<Layout>* scratch_;
};
