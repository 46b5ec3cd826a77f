// Between the precision of an update and float64, in which a run is kept. In double precision nothing is converted.

template <class Layout>
struct PreciseLayoutOf {
  using Type = precise::WideLayout;
};
template <class Size>
struct PreciseLayoutOf<LaneLayout<Size>> {
  using Type = precise::LaneLayout<Size>;
};
template <class Layout>
using PreciseLayout = typename PreciseLayoutOf<Layout>::Type;

// The float64 numbers of one matrix of lanes. With a run to a lane, each part of a vector lies in a matrix of its own,
// and the parts may be the same one. In the wide layout the parts are neighbours.
struct PreciseMatrix {
  Precise* first[parts];

  template <class Layout>
  ICA_KERNEL void set_part(int part, Precise* matrix) {
    first[part] = Layout::wide ? matrix + part : matrix;
  }
  template <class Layout>
  ICA_KERNEL static PreciseMatrix of_one(Precise* matrix) {
    PreciseMatrix made{};
    ICA_FOR(part, parts) made.set_part<Layout>(part, matrix);
    return made;
  }
};

template <class Layout>
ICA_KERNEL void narrow_rows(Matrix<Layout> out, PreciseMatrix in, int rows) {
  ICA_FOR_VECTORS(r, c, rows, out.layout) {
    Precise values[parts];
    ICA_FOR(part, parts) values[part] = in.first[part][out.layout.precise_index(r, c)];
    out(r, c) = narrow(values);
  }
}

template <class Layout>
ICA_KERNEL void widen_rows(PreciseMatrix out, Matrix<Layout> in, int rows) {
  ICA_FOR_VECTORS(r, c, rows, in.layout) {
    ICA_FOR(part, parts) out.first[part][in.layout.precise_index(r, c)] = widen(in(r, c), part);
  }
}

// V. It is summed in float64, where float32 would lose small steps, and is read in the update's precision.
template <class Layout>
struct Transfer {
  Matrix<Layout> rounded;
  PreciseMatrix total;

  // V += factor × term, and V *= factor, for one vector.
  ICA_KERNEL void add(int row, int vector, Real factor, Real term) const {
    Precise values[parts];
    ICA_FOR(part, parts) values[part] = precise::mul_add(widen(factor, part), widen(term, part), at(row, vector, part));
    store(row, vector, values);
  }
  ICA_KERNEL void scale(int row, int vector, Real factor) const {
    Precise values[parts];
    ICA_FOR(part, parts) values[part] = at(row, vector, part) * widen(factor, part);
    store(row, vector, values);
  }
  ICA_KERNEL void set(int row, int vector, Real value) const {
    Precise values[parts];
    ICA_FOR(part, parts) values[part] = widen(value, part);
    store(row, vector, values);
  }

 private:
  ICA_KERNEL Precise& at(int row, int vector, int part) const {
    auto* const first = is_single ? total.first[part] : reinterpret_cast<Precise*>(rounded.data);
    return first[rounded.layout.precise_index(row, vector)];
  }
  ICA_KERNEL void store(int row, int vector, const Precise (&values)[parts]) const {
    if constexpr (is_single) {
      ICA_FOR(part, parts) at(row, vector, part) = values[part];
    }
    rounded(row, vector) = narrow(values);
  }
};
