#include "tools/calibrate/fit.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <string>

namespace kiln::calibrate {
namespace {

using Numbers = std::vector<double>;

// All but the counts are logarithms of ratios.
constexpr int kRounds = 8;
constexpr int kSweeps = 2000;
constexpr double kNudge = 0.2;  // wide, as times are rounded to whole cycles
constexpr double kLongestStep = 0.7;
constexpr double kPull = 0.01;
constexpr double kFriction = 0.0005;  // makes the fewest constants explain an error
constexpr double kRobustFrom = 0.1;
constexpr double kWorthMoving = 0.01;

class Fitter {
 public:
  Fitter(const std::vector<Constant>& constants, const Numbers& measured, const Model& model)
      : constants_(constants),
        measured_(measured),
        model_(model),
        every_row_(measured.size()),
        moves_(constants.size()) {
    std::iota(every_row_.begin(), every_row_.end(), 0);
    errors_ = errors_at(moves_, every_row_);
  }

  // A step that trades one constant for another may do harm at first, which the next one mends.
  Numbers run() {
    Numbers best = moves_;
    double least_loss = loss(moves_, errors_), reach = kLongestStep;
    for (int round = 0; round < kRounds; ++round) {
      const Numbers step = best_step(slopes());
      double longest = 0;
      for (const double move : step) longest = std::max(longest, std::abs(move));
      if (longest < kWorthMoving) break;
      for (size_t i = 0; i < step.size(); ++i)
        moves_[i] += step[i] * std::min(1.0, reach / longest);
      errors_ = errors_at(moves_, every_row_);
      if (const double now = loss(moves_, errors_); now < least_loss) {
        least_loss = now;
        best = moves_;
      } else {
        reach /= 2;
      }
    }
    return values_at(best);
  }

 private:
  [[nodiscard]] Numbers values_at(const Numbers& moves) const {
    Numbers values;
    for (size_t i = 0; i < moves.size(); ++i) {
      const Constant& constant = constants_[i];
      const double moved = std::max(constant.value * std::exp(moves[i]), constant.least);
      values.push_back(std::abs(moves[i]) < kWorthMoving ? constant.value
                                                         : std::stod(fmt::format("{:.3g}", moved)));
    }
    return values;
  }

  [[nodiscard]] Numbers errors_at(const Numbers& moves, const std::vector<size_t>& rows) const {
    Numbers errors = model_(values_at(moves), rows);
    for (size_t i = 0; i < rows.size(); ++i) errors[i] = std::log(errors[i] / measured_[rows[i]]);
    return errors;
  }

  static double loss(const Numbers& moves, const Numbers& errors) {
    double sum = 0;
    for (const double error : errors) {
      sum += 2 * kRobustFrom * (std::hypot(kRobustFrom, error) - kRobustFrom);
    }
    for (const double move : moves) {
      // By the ratio, not its logarithm, or a constant that has grown would be cheaper to grow
      // more.
      sum += kPull * kPull * move * move + 2 * kFriction * std::expm1(std::abs(move));
    }
    return sum;
  }

  // By constant, then by row. A constant that did nothing to a row is not tried on it again,
  // unless it has moved since.
  std::vector<Numbers> slopes() {
    felt_by_.resize(constants_.size(), every_row_);
    std::vector<Numbers> slopes(constants_.size(), Numbers(measured_.size()));
    for (size_t i = 0; i < constants_.size(); ++i) {
      if (moves_[i] != 0) felt_by_[i] = every_row_;
      if (felt_by_[i].empty()) continue;
      Numbers nudged = moves_;
      // Times bend where another resource becomes the limit, so look the way that leads back.
      const double nudge = moves_[i] > 0 ? -kNudge : kNudge;
      nudged[i] += nudge;
      const Numbers errors = errors_at(nudged, felt_by_[i]);
      for (size_t j = 0; j < errors.size(); ++j) {
        const size_t row = felt_by_[i][j];
        slopes[i][row] = (errors[j] - errors_[row]) / nudge;
      }
      std::erase_if(felt_by_[i], [&](size_t row) { return slopes[i][row] == 0; });
    }
    return slopes;
  }

  // Minimises the loss of the linear model, one constant at a time.
  [[nodiscard]] Numbers best_step(const std::vector<Numbers>& slopes) const {
    Numbers step(constants_.size());
    Numbers errors = errors_;
    for (int sweep = 0; sweep < kSweeps; ++sweep) {
      for (size_t i = 0; i < step.size(); ++i) {
        double gradient = kPull * kPull * (moves_[i] + step[i]);
        double curvature = kPull * kPull;
        for (const size_t row : felt_by_[i]) {
          const double weight = kRobustFrom / std::hypot(kRobustFrom, errors[row]);
          gradient += weight * slopes[i][row] * errors[row];
          curvature += weight * slopes[i][row] * slopes[i][row];
        }
        const double lowest = std::log(constants_[i].least / constants_[i].value) - moves_[i];
        const double free = moves_[i] + step[i] - gradient / curvature;
        const double grip = kFriction * std::exp(std::abs(moves_[i])) / curvature;
        const double held = std::clamp(free, -grip, grip);
        const double change = std::max(free - held - moves_[i], lowest) - step[i];
        step[i] += change;
        for (const size_t row : felt_by_[i]) errors[row] += slopes[i][row] * change;
      }
    }
    return step;
  }

  const std::vector<Constant>& constants_;
  const Numbers& measured_;
  const Model& model_;
  std::vector<size_t> every_row_;
  Numbers moves_;                             // by constant: from where it started
  Numbers errors_;                            // by row, with those moves
  std::vector<std::vector<size_t>> felt_by_;  // by constant: the rows whose time it changes
};

}  // namespace

std::vector<double> fit(const std::vector<Constant>& constants, const std::vector<double>& measured,
                        const Model& model) {
  return Fitter(constants, measured, model).run();
}

}  // namespace kiln::calibrate
