// Elementary functions of float32 lanes.

ICA_KERNEL Real logarithm(Real x) {
  Precise halves[parts];
  for (int part = 0; part < parts; ++part) halves[part] = precise::logarithm(widen(x, part));
  return narrow(halves);
}

// tanh(gain × y): the fraction of degrees 7 and 8 with the least relative error, 3.4e-7, up to 8.5. Past that, tanh
// rounds to 1.
ICA_KERNEL Real hyperbolic_tangent(Real y, double gain = 1) {
  constexpr double odd[] = {91169.5121301058, 11748.535763786005, 265.1836761496687};  // and 1
  constexpr double even[] = {91169.5121301058, 42138.25814650167, 2155.5139155473576, 21.21206962464639,
                             0.02108079752174813};
  // The gain goes into the coefficients.
  const double g2 = gain * gain, g4 = g2 * g2, g6 = g4 * g2;
  const Real x = greater(splat(-8.5 / gain), lesser(splat(8.5 / gain), y));
  const Real x2 = x * x;
  const Real above = x * mul_add(mul_add(x2 + splat(odd[2] / g2), x2, splat(odd[1] / g4)), x2, splat(odd[0] / g6));
  Real below = mul_add(splat(even[4] * gain), x2, splat(even[3] / gain));
  below = mul_add(below, x2, splat(even[2] / (g2 * gain)));
  below = mul_add(below, x2, splat(even[1] / (g4 * gain)));
  return above / mul_add(below, x2, splat(even[0] / (g6 * gain)));
}
