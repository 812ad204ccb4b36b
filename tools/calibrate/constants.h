// A chip profile as a calibration sees it: the timing constants that are free to move.
#pragma once

#include <memory>
#include <string>
#include <vector>

namespace kiln::calibrate {

struct Constant {
  std::string name;  // like "hbm_latency" or "vector.sort[1]"
  double value = 0;
  double least = 0;
};

class FreeConstants {
 public:
  // `chip` is what --chip takes. Throws InputError.
  explicit FreeConstants(const std::string& chip);
  ~FreeConstants();

  // Those marked `fitted` or `assumed`, and above 0. Published and unmarked ones stay as they are.
  [[nodiscard]] const std::vector<Constant>& all() const { return constants_; }
  // The text of the profile with these values, in the order of all().
  [[nodiscard]] std::string profile_with(const std::vector<double>& values) const;

 private:
  struct Tables;

  std::unique_ptr<Tables> tables_;
  std::vector<Constant> constants_;
};

}  // namespace kiln::calibrate
