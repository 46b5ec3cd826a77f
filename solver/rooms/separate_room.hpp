#pragma once

#include "icasweep/separate.hpp"

namespace icasweep::rooms {

// Puts the room model's result in place of the instantaneous fit of the same samples, whose means, rank and missing
// values it keeps. docs/separation.md describes the method.
void separate_room(Eigen::MatrixXd samples, const SeparationOptions& options, SeparatedSignals& result);

}  // namespace icasweep::rooms
