// The inner loop. Nothing else is compiled for each algorithm and size.

template <class Layout>
struct DueKicks {
  GroupEvents<Layout>* events;
  WorkingGroup<Layout>* group;
  ICA_KERNEL void operator()(std::int64_t iteration) const {
    if (iteration == group->next_kick) [[unlikely]] {
      events->kick(*group);
    }
  }
};

template <class Code, class Layout>
ICA_KERNEL auto batch_at(Real* vectors, int size, Layout layout) {
  if constexpr (Code::by_moments) {
    return SharedMoments<fixed_size<Layout>>{reinterpret_cast<MomentBatch<fixed_size<Layout>>*>(vectors), size};
  } else {
    return SampleBatch<Layout>{{vectors, layout}, size};
  }
}

// Scratch space that nothing else can see is kept in registers.
template <class Layout, class Chosen = Algorithm>
struct Workspace {
  static constexpr int rows = scratch_rows(fixed_size<Layout>, Chosen());
  Real local[is_small<Layout> ? rows * fixed_size<Layout> : 1];

  template <class AnySize>
  ICA_KERNEL Scratch<Layout> scratch(Layout layout, Scratch<AnySize> shared) {
    return {{is_small<Layout> ? local : shared.free.data, layout}, is_small<Layout> ? rows : shared.free_rows};
  }
};

template <bool Turned, class Layout, class AnySize>
ICA_KERNEL void conclude_groups(const PackUpdate<AnySize>& call, UpdateContext now, Layout layout,
                                WorkingGroup<AnySize>* first, WorkingGroup<AnySize>* end) {
  for (WorkingGroup<AnySize>* group = first; group != end; ++group) {
    Workspace<Layout> work;
    const DueKicks<AnySize> kicks{call.events, group};
    if (!conclude<Turned>(group->run, now, kicks, work.scratch(layout, call.scratch))) [[unlikely]] {
      call.events->may_have_diverged(*group);
    }
  }
}

// Out of line, so that the usual update pays nothing for it, and all algorithms share it.
template <class Layout, class AnySize>
ICA_ROUTINE void conclude_in_full(const PackUpdate<AnySize>& call, Layout layout, WorkingGroup<AnySize>* first,
                                  WorkingGroup<AnySize>* end) {
  if (call.now.turn != nullptr) return conclude_groups<true>(call, call.now, layout, first, end);
  conclude_groups<false>(call, call.now, layout, first, end);
}

// `Layout` is `AnySize`, or the same with a fixed size.
template <class Code, class Layout, class AnySize>
ICA_ROUTINE void update_groups(const PackUpdate<AnySize>& call) {
  Layout layout{};
  if constexpr (fixed_size<Layout> == 0) layout = call.scratch.free.layout;
  const auto rule = Code::rule(call.rule);
  const auto batch = batch_at<Code>(call.batch, call.batch_size, layout);
  const UpdateContext now = call.now;
  // A short iteration is one long chain of operations. Taken in halves, those of several groups overlap.
  constexpr std::ptrdiff_t interleaved = is_small<Layout> ? 4 : 1;
  for (WorkingGroup<AnySize>*first = call.first, *end = first; first != call.end; first = end) {
    end += std::min(interleaved, call.end - first);
    for (WorkingGroup<AnySize>* group = first; group != end; ++group) {
      Workspace<Layout, typename Code::Algorithm> work;
      update<typename Code::Algorithm>(group->run, rule, batch, now, work.scratch(layout, call.scratch));
    }
    if (call.is_usual) [[likely]] {
      conclude_groups<false>(call, {now.iteration, now.in_stretch}, layout, first, end);
    } else {
      conclude_in_full(call, layout, first, end);
    }
  }
}

// Double precision is the exception, and without vectors speed is lost anyway. There, only the sizes that have moments
// get code of their own. From 5 sources up, it gains too little to be worth the compiling, except for infomax.
inline constexpr bool is_tailored = is_single && lanes > 1;

template <class List, int D = 2, class AnySize>
UpdateGroups<AnySize> choose_update(UpdateForm form, AnySize layout) {
  if constexpr (AnySize::wide || D > (is_tailored ? 8 : 4)) {
    return with_update_code<Tailoring::none>(List(), form, [](auto code) -> UpdateGroups<AnySize> {
      return update_groups<decltype(code), AnySize, AnySize>;
    });
  } else {
    if (layout.size != D) return choose_update<List, D + 1>(form, layout);
    constexpr Tailoring most = D == 2 ? Tailoring::tanh_too : Tailoring::rule;
    constexpr Tailoring extent = D > 4 ? Tailoring::none : is_tailored ? most : Tailoring::moments;
    return with_update_code<extent>(List(), form, [](auto code) -> UpdateGroups<AnySize> {
      using Chosen = typename decltype(code)::Algorithm;
      constexpr bool is_fixed = (is_tailored && D <= 4 && Chosen::is_unrolled) || Chosen::has_short_cuts;
      return update_groups<decltype(code), std::conditional_t<is_fixed, LaneLayout<Fixed<D>>, AnySize>, AnySize>;
    });
  }
}
