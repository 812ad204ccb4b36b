// Chooses the shapes to try, and shrinks those that fail.
#pragma once

#include "tools/sweep/trials.h"

namespace kiln::sweep {

// Gives the smallest shape that it finds for each different failure. The same options always try
// the same shapes.
std::vector<Point> search(Trials& trials, unsigned ai_cores);

}  // namespace kiln::sweep
