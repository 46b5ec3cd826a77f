// What comes after a plug-in's text, which has named its algorithm PlugIn. ICA_SIZES lists the numbers of sources that
// get code of their own.

HWY_BEFORE_NAMESPACE();
namespace icasweep::cpu::HWY_NAMESPACE {

// Whatever it says of itself, it is given W and x, and so nothing of A.
struct UsersAlgorithm : ::PlugIn {
  static constexpr bool equivariant = false;
  static constexpr bool has_short_cuts = false;
  static constexpr bool like_infomax = false;
  static constexpr bool has_step_size = true;
  static constexpr bool has_rule = true;
  static constexpr bool weights_by_score = false;
  static constexpr int temporary_matrices = 40;
  static constexpr int temporary_batches = 24;
  static_assert(normal_matrices <= most_random_matrices && uniform_matrices <= most_random_matrices,
                "a plug-in may have 8 random matrices of each law");
  static_assert(state_matrices <= 64 && matrices_per_output <= 4 && state_numbers <= 64,
                "a plug-in may keep 64 matrices, 4 for each output, and 64 numbers");

  template <class Step>
  [[gnu::flatten]] ICA_KERNEL static void step(Step& s) {
    ::PlugIn::step(s);
  }
};

using UsersCode = UpdateCode<UsersAlgorithm, Rule, false>;
using AnyFunction = void (*)();

template <int... Sizes>
AnyFunction users_update(bool in_single, bool wide, int dimension) {
  const auto any = [](auto* function) { return reinterpret_cast<AnyFunction>(function); };
  if (!in_single) {
    return wide ? any(&update_groups<UsersCode, WideLayout, WideLayout>)
                : any(&update_groups<UsersCode, LaneLayout<int>, LaneLayout<int>>);
  }
  if (wide) return any(&single::update_groups<UsersCode, single::WideLayout, single::WideLayout>);
  using AnySize = single::LaneLayout<int>;
  AnyFunction found = any(&single::update_groups<UsersCode, AnySize, AnySize>);
  if constexpr (UsersAlgorithm::is_unrolled) {
    ((found = dimension == Sizes ? any(&single::update_groups<UsersCode, single::LaneLayout<Fixed<Sizes>>, AnySize>)
                                 : found),
     ...);
  }
  return found;
}

extern "C" {
[[gnu::visibility("default")]] extern constexpr AlgorithmFacts icasweep_facts = declared_facts<UsersAlgorithm>();
#ifdef ICA_SIZES
[[gnu::visibility("default")]] AnyFunction icasweep_update(bool in_single, bool wide, int dimension) {
  return users_update<ICA_SIZES>(in_single, wide, dimension);
}
#endif
}

}  // namespace icasweep::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
