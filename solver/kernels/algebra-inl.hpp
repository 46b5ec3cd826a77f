// The terms in which algorithms are written: numbers, d × d matrices and batches of samples, with no lanes in sight.
//
//   a + b, a - b, a / b, a * b    entry by entry, except that a matrix times a matrix or a batch is their product
//   transposed(m)                 and whatever else a Step offers
//
// Every term has at(row, vector), in the kernels' transposed form. Products are worked out at once, in the step's
// scratch space, and the rest when it is assigned. A batch is gone through a slice at a time: load() moves it on.

enum class Shape { number, matrix, batch };

template <class T>
concept Term = std::is_same_v<decltype(T::shape), const Shape>;

struct Number {
  static constexpr Shape shape = Shape::number;
  Real value;
  ICA_KERNEL Real at(int /*row*/, int /*vector*/) const { return value; }
};

ICA_KERNEL Number as_term(double number) { return {splat(number)}; }
template <Term T>
ICA_KERNEL const T& as_term(const T& term) {
  return term;
}

template <Term T, class Count>
ICA_KERNEL void load_slice(const T& term, int first, Count count) {
  if constexpr (T::shape == Shape::batch) term.load(first, count);
}

template <char Operation, Term Left, Term Right>
struct Entrywise {
  static_assert(Left::shape == Right::shape || Left::shape == Shape::number || Right::shape == Shape::number,
                "a matrix and a batch can only be multiplied, with the matrix on the left");
  static constexpr Shape shape = Left::shape == Shape::number ? Right::shape : Left::shape;
  Left left;
  Right right;

  ICA_KERNEL Real at(int row, int vector) const {
    const Real a = left.at(row, vector), b = right.at(row, vector);
    return Operation == '+' ? a + b : Operation == '-' ? a - b : Operation == '*' ? a * b : a / b;
  }
  ICA_KERNEL auto* space() const {
    if constexpr (Left::shape == Shape::number) {
      return right.space();
    } else {
      return left.space();
    }
  }
  template <class Count>
  ICA_KERNEL void load(int first, Count count) const {
    load_slice(left, first, count);
    load_slice(right, first, count);
  }
};

// What a matrix or a batch knows of its step.
template <class Layout>
struct InStep {
  Scratch<Layout>* scratch;
  ICA_KERNEL Scratch<Layout>* space() const { return scratch; }
};

template <class Layout>
struct Identity : InStep<Layout> {
  static constexpr Shape shape = Shape::matrix;
  ICA_KERNEL Real at(int row, int vector) const { return Layout::diagonal(row, vector, splat(1)); }
};

// A matrix in memory. Assigning to it changes that memory, which its copies share.
template <class Layout>
struct Square : InStep<Layout> {
  static constexpr Shape shape = Shape::matrix;
  Matrix<Layout> stored;

  ICA_KERNEL Square(Scratch<Layout>* space, Matrix<Layout> memory) : InStep<Layout>{space}, stored(memory) {}
  ICA_KERNEL explicit Square(Scratch<Layout>* space) : Square(space, space->square()) {}
  Square(const Square&) = default;
  ICA_KERNEL Real at(int row, int vector) const { return stored(row, vector); }

  template <Term T>
  ICA_KERNEL const Square& operator=(const T& term) const {  // NOLINT(misc-unconventional-assign-operator)
    ICA_FOR_VECTORS(r, c, stored.layout.size, stored.layout) stored(r, c) = term.at(r, c);
    return *this;
  }
  ICA_KERNEL const Square& operator=(const Square& other) const { return operator=<Square>(other); }
  template <Term T>
  ICA_KERNEL void operator+=(const T& term) const {
    *this = *this + term;
  }
  template <Term T>
  ICA_KERNEL void operator-=(const T& term) const {
    *this = *this - term;
  }
};

// A matrix term, or a batch's loaded slice, in memory of its own.
template <class Layout, Term T, class Count>
ICA_KERNEL Matrix<Layout> stored_in(Matrix<Layout> memory, const T& term, Count rows) {
  ICA_FOR_VECTORS(r, c, rows, memory.layout) memory(r, c) = term.at(r, c);
  return memory;
}
template <Term T>
ICA_KERNEL auto in_memory(const T& term) {
  if constexpr (requires { term.stored; }) {
    return term.stored;
  } else {
    return stored_in(term.space()->square(), term, term.space()->free.layout.size);
  }
}

// The samples of a batch, as they came.
template <class Layout>
struct Samples : InStep<Layout> {
  static constexpr Shape shape = Shape::batch;
  SampleBatch<Layout> batch;
  mutable int loaded = 0;

  ICA_KERNEL Real at(int row, int vector) const { return batch.samples(loaded + row, vector); }
  ICA_KERNEL void load(int first, int /*count*/) const { loaded = first; }
};

// A batch that `map` makes of another, slice by slice.
template <class Layout, Term Source, class Map>
struct Mapped : InStep<Layout> {
  static constexpr Shape shape = Shape::batch;
  Source source;
  Map map;
  Matrix<Layout> slice = this->scratch->rows(slice_length<Layout>());

  ICA_KERNEL Real at(int row, int vector) const { return slice(row, vector); }
  template <class Count>
  ICA_KERNEL void load(int first, Count count) const {
    source.load(first, count);
    Scratch<Layout> spare = *this->scratch;
    map(slice, stored_in(spare.rows(count), source, count), first, count);
  }
};

template <class Layout>
struct Multiplier {
  Matrix<Layout> factor;
  template <class Count>
  ICA_KERNEL void operator()(Matrix<Layout> out, Matrix<Layout> in, int /*first*/, Count count) const {
    multiply<Product::assign>(out, in, factor, count, factor.layout.size);
  }
};

template <class Layout, Term Left, Term Right>
ICA_KERNEL auto product(Scratch<Layout>* space, const Left& left, const Right& right) {
  if constexpr (Right::shape == Shape::batch) {
    // A copy, so that the batch stays as it is when the matrix changes.
    const Matrix<Layout> factor = stored_in(space->square(), left, space->free.layout.size);
    return Mapped<Layout, Right, Multiplier<Layout>>{{space}, right, {factor}};
  } else {
    const Square<Layout> out(space);
    const Scratch<Layout> before = *space;
    multiply<Product::assign>(out.stored, in_memory(right), in_memory(left));
    *space = before;
    return out;
  }
}

template <char Operation, Term Left, Term Right>
ICA_KERNEL auto combine(const Left& left, const Right& right) {
  if constexpr (Operation == '*' && Left::shape == Shape::matrix && Right::shape != Shape::number) {
    return product(left.space(), left, right);
  } else {
    return Entrywise<Operation, Left, Right>{left, right};
  }
}

#define ICA_OPERATOR(symbol)                                                                           \
  template <class Left, class Right>                                                                   \
  requires(Term<Left> || Term<Right>) ICA_KERNEL auto operator symbol(const Left& a, const Right& b) { \
    return combine<#symbol[0]>(as_term(a), as_term(b));                                                \
  }
ICA_OPERATOR(+)
ICA_OPERATOR(-)
ICA_OPERATOR(*)
ICA_OPERATOR(/)
#undef ICA_OPERATOR

template <Term T>
ICA_KERNEL auto transposed(const T& matrix) {
  const Square out(matrix.space());
  transpose(out.stored, in_memory(matrix), out.stored.layout.size);
  return out;
}
