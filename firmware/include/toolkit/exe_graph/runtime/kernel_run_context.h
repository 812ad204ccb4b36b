#pragma once

#include "extended_kernel_context.h"
