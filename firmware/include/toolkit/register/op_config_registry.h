#pragma once

#include "op_def_registry.h"
