// REG_OP repeats the OpDef for the graph engine. Kiln reads only the OpDef, so the chain becomes
// a function that nothing calls.
#pragma once

#include "operator.h"

namespace kiln::toolkit {
struct Prototype {
  Prototype next() const { return {}; }
};
}  // namespace kiln::toolkit

#define REG_OP(type)                       \
  inline void kiln_prototype_of_##type() { \
    ::kiln::toolkit::Prototype()
#define INPUT(...) next()
#define OPTIONAL_INPUT(...) next()
#define DYNAMIC_INPUT(...) next()
#define OUTPUT(...) next()
#define DYNAMIC_OUTPUT(...) next()
#define ATTR(...) next()
#define REQUIRED_ATTR(...) next()
#define DATATYPE(...) next()
#define OP_END_FACTORY_REG(type) \
  next();                        \
  }
