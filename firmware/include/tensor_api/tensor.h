// AscendC::Te, the tensor API of 351x: copies and products that take their sizes from layouts.
#pragma once

#include "kernel_operator.h"

#include "tensor_api/copy.h"
#include "tensor_api/mmad.h"
