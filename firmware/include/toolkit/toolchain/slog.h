#pragma once

#include "../base/dlog_pub.h"
