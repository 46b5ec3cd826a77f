// W, as a step reads and changes it. An equivariant algorithm gets V in its place.
template <class Layout, bool Equivariant>
class Unmixing : public KeptSquare<Layout> {
 public:
  ICA_KERNEL Unmixing(Scratch<Layout>* space, Transfer<Layout> transfer, Matrix<Layout> mixing,
                      Matrix<Layout> inverse_mixing)
      : KeptSquare<Layout>(space, Equivariant ? transfer.rounded : space->square()),
        transfer_(transfer),
        mixing_(mixing) {
    if (!Equivariant) recover_unmixing(this->stored, transfer.rounded, inverse_mixing);
  }

  // This keeps no more digits than the update's precision has; += and -= keep those of float64.
  template <Term T>
  ICA_KERNEL void operator=(const T& term) const {
    const Scratch<Layout> before = *this->scratch;
    Square<Layout>::operator=(term);
    const auto value = as_transfer(Square<Layout>(*this));
    ICA_FOR_VECTORS(r, c, mixing_.layout.size, mixing_.layout)
      transfer_.set(r, c, mixing_.layout.without_padding(c, value.at(r, c)));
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
  ICA_KERNEL void operator-=(const Entrywise<Operation::multiply, Number, T>& term) const {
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
    static_assert(T::shape == Shape::matrix, "only a matrix can be added to W");
    const Scratch<Layout> before = *this->scratch;
    const auto change = as_transfer(term);
    ICA_FOR_VECTORS(r, c, mixing_.layout.size, mixing_.layout)
      transfer_.add(r, c, factor, mixing_.layout.without_padding(c, change.at(r, c)));
    if (!Equivariant) Square<Layout>::operator+=(Number{factor} * term);
    *this->scratch = before;
  }

  Transfer<Layout> transfer_;
  Matrix<Layout> mixing_;
};
