// What a pack asks of the inner loop: one iteration of each of its groups.

template <class Layout>
struct alignas(64) WorkingGroup {
  std::int64_t next_kick;
  RunState<Layout> run;
};

// What interrupts the updates of a group, and changes it.
template <class Layout>
class GroupEvents {
 public:
  virtual void kick(WorkingGroup<Layout>& group) = 0;
  virtual void may_have_diverged(WorkingGroup<Layout>& group) = 0;

 protected:
  ~GroupEvents() = default;
};

template <class Layout>
struct PackUpdate {
  UpdateContext now;
  WorkingGroup<Layout>*first, *end;
  Real* batch;  // its samples, or its moments
  int batch_size;
  Rule rule;
  Scratch<Layout> scratch;
  GroupEvents<Layout>* events;
  bool is_usual = true;  // neither averaged nor turned
};

template <class AnySize>
using UpdateGroups = void (*)(const PackUpdate<AnySize>&);

UpdateGroups<LaneLayout<int>> built_in_update(UpdateForm form, LaneLayout<int> layout);
UpdateGroups<WideLayout> built_in_update(UpdateForm form, WideLayout layout);
