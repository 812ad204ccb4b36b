#pragma once

namespace Ops::Base {

enum ViewErrorCode {
  INVALID_INFER_SHAPE = 14001,
  INVALID_INPUT_SHAPE = 35000,
  INVALID_ATTR_VALUE,
  INVALID_ATTR_SIZE,
  OTHER_ERROR,
  CUBE_INNER_ERROR = 69999,
  VECTOR_INNER_ERROR = 89999,
};

}  // namespace Ops::Base
