// The times that a team has measured on its card.
#pragma once

#include "tools/cases/document.h"

namespace kiln::calibrate {

struct Measurement {
  cases::Item source;              // for the place of an error
  std::vector<std::string> words;  // what follows `kiln run`, or a host program's command
  bool is_program = false;
  double time_us = 0;
  std::string name;
  std::string family;
  bool held_out = false;
};

// At least one row is held out, and at least one is not. Throws InputError.
std::vector<Measurement> parse_times(std::string_view text, const std::string& path);

}  // namespace kiln::calibrate
