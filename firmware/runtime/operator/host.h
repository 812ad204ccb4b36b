// The program that holds an operator's host half. Kiln runs it as `PROGRAM REQUEST REPLY CRASH`,
// with the names of three files.
#pragma once

#include "register/op_def_registry.h"

namespace kiln::toolkit {

std::vector<op::Definition> definitions();
// Runs the OpDef's constructor, which may name host functions.
void construct_operator(const std::string& type);

// An address for an input's tensor in device memory. Touching it is reported as that.
void* device_address(size_t parameter);
// Ends the program with a Crash if it takes longer.
void limit_time(double seconds);

}  // namespace kiln::toolkit
