#include "solver/cpu/pack_update-inl.hpp"
#include "solver/cpu/update_groups-inl.hpp"

// built_in_updates.cpp alone includes this, once for each precision
UpdateGroups<LaneLayout<int>> built_in_update(UpdateForm form, LaneLayout<int> layout) {
  return choose_update<Algorithms>(form, layout);
}
UpdateGroups<WideLayout> built_in_update(UpdateForm form, WideLayout layout) {
  return choose_update<Algorithms>(form, layout);
}
