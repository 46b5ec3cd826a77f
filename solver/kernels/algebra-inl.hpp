// The terms in which algorithms are written: numbers, d × d matrices and batches of samples, with no lanes in sight.
//
// docs/own-algorithm.md lists what can be done with them.
//
// Every term has at(row, vector), in the kernels' transposed form. Products are worked out at once, in the step's
// scratch space, and the rest when it is assigned. A batch is gone through a slice at a time: load() moves it on.

enum class Shape { number, matrix, batch };

template <class T>
concept Term = std::is_same_v<decltype(T::shape), const Shape>;

template <class T>
inline constexpr Shape shape_of = Shape::number;
template <Term T>
inline constexpr Shape shape_of<T> = T::shape;

struct Number {
  static constexpr Shape shape = Shape::number;
  Real value;
  ICA_KERNEL Real at(int /*row*/, int /*vector*/) const { return value; }
};

// A number in a run's state. A copy would follow it, which nobody expects, so there is none.
struct KeptNumber {
  static constexpr Shape shape = Shape::number;
  Real* value;

  ICA_KERNEL explicit KeptNumber(Real* place) : value(place) {}
  KeptNumber(const KeptNumber&) = delete;
  ICA_KERNEL Real at(int /*row*/, int /*vector*/) const { return *value; }
  // NOLINTBEGIN(bugprone-unhandled-self-assignment)
  ICA_KERNEL void operator=(Number number) const { *value = number.value; }
  ICA_KERNEL void operator=(double number) const { *value = splat(number); }
  ICA_KERNEL void operator=(const KeptNumber& other) const { *value = *other.value; }
  // NOLINTEND(bugprone-unhandled-self-assignment)
  template <class T>
  ICA_KERNEL void operator+=(const T& change) const {
    *this = *this + change;
  }
  template <class T>
  ICA_KERNEL void operator-=(const T& change) const {
    *this = *this - change;
  }
};

ICA_KERNEL Number as_term(const KeptNumber& number) { return {*number.value}; }
ICA_KERNEL Number as_term(double number) { return {splat(number)}; }
template <Term T>
ICA_KERNEL decltype(auto) as_term(const T& term) {
  if constexpr (requires { typename T::View; }) {
    return static_cast<const typename T::View&>(term);
  } else {
    return term;
  }
}

template <Term T, class Count>
ICA_KERNEL void load_slice(const T& term, int first, Count count) {
  if constexpr (T::shape == Shape::batch) term.load(first, count);
}

template <Operation Which, Term Left, Term Right>
struct Entrywise {
  static_assert(Left::shape == Right::shape || Left::shape == Shape::number || Right::shape == Shape::number,
                "a matrix and a batch can only be multiplied, with the matrix on the left");
  static constexpr Shape shape = Left::shape == Shape::number ? Right::shape : Left::shape;
  Left left;
  Right right;

  ICA_KERNEL Real at(int row, int vector) const { return apply<Which>(left.at(row, vector), right.at(row, vector)); }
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

  template <class T>
  ICA_KERNEL const Square& operator=(const T& value) const {
    static_assert(shape_of<T> != Shape::batch, "a batch is no matrix; s.mean_outer(a, b) makes one of two batches");
    const auto term = as_term(value);
    ICA_FOR_VECTORS(r, c, stored.layout.size, stored.layout) stored(r, c) = term.at(r, c);
    return *this;
  }
  ICA_KERNEL const Square& operator=(const Square& other) const { return operator= <Square>(other); }
  template <Term T>
  ICA_KERNEL void operator+=(const T& term) const {
    *this = *this + term;
  }
  template <Term T>
  ICA_KERNEL void operator-=(const T& term) const {
    *this = *this - term;
  }
};

// A matrix that outlasts the step. Like a KeptNumber, it can be copied only by copy().
template <class Layout>
struct KeptSquare : Square<Layout> {
  using View = Square<Layout>;

  ICA_KERNEL KeptSquare(Scratch<Layout>* space, Matrix<Layout> memory) : View(space, memory) {}
  KeptSquare(const KeptSquare&) = delete;
  using View::operator=;
  ICA_KERNEL void operator=(const KeptSquare& other) const { View::operator=(as_term(other)); }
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
class Mapped : public InStep<Layout> {
 public:
  static constexpr Shape shape = Shape::batch;

  ICA_KERNEL Mapped(Scratch<Layout>* space, const Source& source, Map map)
      : InStep<Layout>{space},
        source_(source),
        map_(map),
        slice_(space->rows(slice_length<Layout>())),
        loaded_(space->rows(1)) {
    loaded_(0, 0) = splat(-1);
  }

  ICA_KERNEL Real at(int row, int vector) const { return slice_(row, vector); }
  template <class Count>
  ICA_KERNEL void load(int first, Count count) const {
    // Each use of a batch has a copy of it, and they share the slice. In registers, the compiler finds that itself.
    if constexpr (!is_small<Layout>) {
      if (first_lane(loaded_(0, 0)) == first) return;
      loaded_(0, 0) = splat(first);
    }
    source_.load(first, count);
    Scratch<Layout> spare = *this->scratch;
    map_(slice_, stored_in(spare.rows(count), source_, count), count);
  }

 private:
  Source source_;
  Map map_;
  Matrix<Layout> slice_, loaded_;
};

template <class Layout>
struct Multiplier {
  Matrix<Layout> factor;
  template <class Count>
  ICA_KERNEL void operator()(Matrix<Layout> out, Matrix<Layout> in, Count count) const {
    multiply<Product::assign>(out, in, factor, count, factor.layout.size);
  }
};

template <class Layout, Term Left, Term Right>
ICA_KERNEL auto product(Scratch<Layout>* space, const Left& left, const Right& right) {
  if constexpr (Right::shape == Shape::batch) {
    // A copy, so that the batch stays as it is when the matrix changes.
    const Matrix<Layout> factor = stored_in(space->square(), left, space->free.layout.size);
    return Mapped<Layout, Right, Multiplier<Layout>>(space, right, {factor});
  } else {
    const Square<Layout> out(space);
    const Scratch<Layout> before = *space;
    multiply<Product::assign>(out.stored, in_memory(right), in_memory(left));
    *space = before;
    return out;
  }
}

template <Operation Which, class Left, class Right>
ICA_KERNEL auto entrywise(const Left& a, const Right& b) {
  const Entrywise<Which, std::decay_t<decltype(as_term(a))>, std::decay_t<decltype(as_term(b))>> term{as_term(a),
                                                                                                      as_term(b)};
  if constexpr (decltype(term)::shape == Shape::number) {
    return Number{term.at(0, 0)};
  } else {
    return term;
  }
}

template <class Left, class Right>
concept Operands = Term<Left> || Term<Right>;

#define ICA_BINARY(name, operation, first, second)         \
  template <class Left, class Right>                       \
    requires Operands<Left, Right>                         \
  ICA_KERNEL auto name(const Left& a, const Right& b) {    \
    return entrywise<Operation::operation>(first, second); \
  }
#define ICA_UNARY(name, operation)                   \
  template <Term T>                                  \
  ICA_KERNEL auto name(const T& term) {              \
    return entrywise<Operation::operation>(term, 0); \
  }
ICA_BINARY(operator+, add, a, b)
ICA_BINARY(operator-, subtract, a, b)
ICA_BINARY(operator/, divide, a, b)
ICA_BINARY(operator<, less, a, b)
ICA_BINARY(operator>, less, b, a)
ICA_BINARY(operator<=, less_or_equal, a, b)
ICA_BINARY(operator>=, less_or_equal, b, a)
ICA_BINARY(times, multiply, a, b)
ICA_BINARY(pow, power, a, b)
ICA_BINARY(min, least, a, b)
ICA_BINARY(max, greatest, a, b)
ICA_UNARY(abs, magnitude)
ICA_UNARY(sqrt, root)
ICA_UNARY(exp, exponential)
ICA_UNARY(log, logarithm)
ICA_UNARY(tanh, tanh)
#undef ICA_BINARY
#undef ICA_UNARY

template <class Left, class Right>
  requires Operands<Left, Right>
ICA_KERNEL auto operator*(const Left& a, const Right& b) {
  if constexpr (shape_of<Left> == Shape::matrix && shape_of<Right> != Shape::number) {
    return product(a.space(), a, b);
  } else {
    return times(a, b);
  }
}

template <Term T>
ICA_KERNEL auto operator-(const T& term) {
  return -1 * term;
}

// The runs of a vector take every step together, so they cannot branch. This stands for `condition ? yes : no`.
template <Term Condition, class Yes, class No>
ICA_KERNEL auto where(const Condition& condition, const Yes& yes, const No& no) {
  return entrywise<Operation::where>(condition, yes) + entrywise<Operation::unless>(condition, no);
}
