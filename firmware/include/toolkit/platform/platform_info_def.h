#pragma once

#include "platform_info.h"
