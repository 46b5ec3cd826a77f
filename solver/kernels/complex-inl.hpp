// A complex number in each lane.

struct Complex {
  Real real, imaginary;
};

ICA_KERNEL Complex operator*(Real factor, Complex a) { return {factor * a.real, factor * a.imaginary}; }
ICA_KERNEL Real squared_size(Complex a) { return mul_add(a.real, a.real, a.imaginary * a.imaginary); }

// a b + c
ICA_KERNEL Complex mul_add(Complex a, Complex b, Complex c) {
  return {neg_mul_add(a.imaginary, b.imaginary, mul_add(a.real, b.real, c.real)),
          mul_add(a.imaginary, b.real, mul_add(a.real, b.imaginary, c.imaginary))};
}
// a conj(b)
ICA_KERNEL Complex mul_conjugate(Complex a, Complex b) {
  return {mul_add(a.imaginary, b.imaginary, a.real * b.real), neg_mul_add(a.real, b.imaginary, a.imaginary * b.real)};
}
// a conj(b) + c
ICA_KERNEL Complex mul_conjugate_add(Complex a, Complex b, Complex c) {
  return {mul_add(a.imaginary, b.imaginary, mul_add(a.real, b.real, c.real)),
          neg_mul_add(a.real, b.imaginary, mul_add(a.imaginary, b.real, c.imaginary))};
}
