#pragma once

#include "op_impl_registry.h"
