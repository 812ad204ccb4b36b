#pragma once

#include "op_def.h"

namespace kiln::toolkit {
bool add_operator(const char* type, const ops::OpDef* (*make)());
bool add_configuration(const char* type, const char* soc, ops::OpAICoreConfig (*make)());
}  // namespace kiln::toolkit

#define OP_ADD(type, ...)                                              \
  static const bool kiln_added_##type = ::kiln::toolkit::add_operator( \
      #type, []() -> const ::ops::OpDef* { return new type(#type); })

#define REGISTER_OP_AICORE_CONFIG(type, soc, make)   \
  static const bool kiln_configured_##type##_##soc = \
      ::kiln::toolkit::add_configuration(#type, #soc, make)
