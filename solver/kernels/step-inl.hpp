// W, as a step reads and changes it. An equivariant algorithm gets V in its place.
template <class Layout, bool Equivariant>
class Unmixing : public Square<Layout> {
 public:
  ICA_KERNEL Unmixing(Scratch<Layout>* space, Transfer<Layout> transfer, Matrix<Layout> mixing,
                      Matrix<Layout> inverse_mixing)
      : Square<Layout>(space, Equivariant ? transfer.rounded : space->square()), transfer_(transfer), mixing_(mixing) {
    if (!Equivariant) recover_unmixing(this->stored, transfer.rounded, inverse_mixing);
  }

  // This keeps no more digits than the update's precision has; += and -= keep those of float64.
  template <Term T>
  ICA_KERNEL void operator=(const T& term) const {  // NOLINT(misc-unconventional-assign-operator)
    const Scratch<Layout> before = *this->scratch;
    Square<Layout>::operator=(term);
    const auto value = as_transfer(Square<Layout>(*this));
    ICA_FOR_VECTORS(r, c, mixing_.layout.size, mixing_.layout) transfer_.set(r, c, value.at(r, c));
    *this->scratch = before;
  }
  template <Term T>
  ICA_KERNEL void operator+=(const T& term) const {
    add(splat(1), term);
  }
  template <Term T>
  ICA_KERNEL void operator-=(const T& term) const {
    add(splat(-1), term);
  }
  template <Term T>
  ICA_KERNEL void operator-=(const Entrywise<'*', Number, T>& term) const {
    add(splat(0) - term.left.value, term.right);
  }

 private:
  template <Term T>
  ICA_KERNEL auto as_transfer(const T& term) const {
    if constexpr (Equivariant) {
      return term;
    } else {
      return term * Square<Layout>(this->scratch, mixing_);
    }
  }
  template <Term T>
  ICA_KERNEL void add(Real factor, const T& term) const {
    const Scratch<Layout> before = *this->scratch;
    const auto change = as_transfer(term);
    ICA_FOR_VECTORS(r, c, mixing_.layout.size, mixing_.layout) transfer_.add(r, c, factor, change.at(r, c));
    if (!Equivariant) Square<Layout>::operator+=(Number{factor} * term);
    *this->scratch = before;
  }

  Transfer<Layout> transfer_;
  Matrix<Layout> mixing_;
};

// All that an algorithm sees of a run during one update. Its terms are those of algebra-inl.hpp.
template <class Chosen, class Layout, class AnyRule, class Batch>
class Step {
 public:
  Unmixing<Layout, Chosen::equivariant> unmixing;  // W, which the step changes
  Identity<Layout> identity;
  Number rate;       // ν / L
  Number step_size;  // ν, with its decay
  double iteration;  // from 1

  template <class State>
  ICA_KERNEL Step(State& run, Scorer<Layout, AnyRule> scorer, Batch batch, double number, Scratch<Layout>* scratch)
      : unmixing(scratch, {scratch->view(run.transfer), run.total}, scratch->view(run.mixing),
                 scratch->view(run.inverse_mixing)),
        identity{{scratch}},
        rate{run.rate},
        step_size{rate.value * splat(batch.size)},
        iteration(number),
        transfer_(scratch->view(run.transfer)),
        mixing_(scratch->view(run.mixing)),
        state_(scratch->view(run.state)),
        constants_(run.constants),
        scorer_(scorer),
        batch_(batch),
        scratch_(scratch) {}

  // For structured bindings, in the order in which the algorithm declares them.
  ICA_KERNEL auto constants() const { return constants(std::make_index_sequence<Chosen::constants.size()>()); }
  ICA_KERNEL auto state() const { return state(std::make_index_sequence<Chosen::state_matrices>()); }

  // x
  ICA_KERNEL auto batch() const {
    const Samples<Layout> sources{{scratch_}, batch_};
    if constexpr (Chosen::equivariant) {
      return sources;
    } else {
      return Mapped<Layout, Samples<Layout>, Multiplier<Layout>>{{scratch_}, sources, {mixing_}};
    }
  }

  // f(y)
  template <Term Outputs>
  ICA_KERNEL auto score(const Outputs& y) const {
    return Mapped<Layout, Outputs, ScoreMap>{{scratch_}, y, {scorer_}};
  }

  // The mean of a bᵀ over the batch.
  template <Term Left, Term Right>
  ICA_KERNEL auto mean_outer(const Left& a, const Right& b) const {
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

  // I - F of the rule. Ask for it before changing W.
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
    ICA_KERNEL void operator()(Matrix<Layout> out, Matrix<Layout> in, int first, Count count) const {
      if (first == 0) scorer.restart();
      scorer.apply(out, in, count);
    }
  };

  ICA_KERNEL Square<Layout> gradient_sum() const {
    const Square<Layout> sum(scratch_);
    sum_gradient(sum.stored, transfer_, batch_, scorer_, *scratch_);
    return sum;
  }

  template <std::size_t... Index>
  ICA_KERNEL auto constants(std::index_sequence<Index...> /*each*/) const {
    static_assert(sizeof...(Index) <= most_constants);
    return std::array{Number{constants_[Index]}...};
  }
  template <std::size_t... Index>
  ICA_KERNEL auto state(std::index_sequence<Index...> /*each*/) const {
    return std::array{Square<Layout>(scratch_, state_.from_row(Index * state_.layout.size))...};
  }

  Matrix<Layout> transfer_, mixing_, state_;
  const Real* constants_;
  Scorer<Layout, AnyRule> scorer_;
  Batch batch_;
  Scratch<Layout>* scratch_;
};
