#pragma once

#include "emu/model/pool.h"

namespace kiln::emu::checker {

// A value that copies share until one of them changes it, so that a snapshot costs little.
template <class Value>
class Shared {
 public:
  [[nodiscard]] const Value* get() const { return value_.get(); }
  void reset() { value_.reset(); }

  Value& edit() {
    if (!value_) {
      value_ = make_pooled<Value>();
    } else if (value_.use_count() > 1) {
      value_ = make_pooled<Value>(*value_);
    }
    return *value_;
  }

 private:
  Pooled<Value> value_;
};

}  // namespace kiln::emu::checker
