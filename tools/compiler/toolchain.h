// Where the compilers and Kiln's own files are. What is missing is an InputError with the remedy.
#pragma once

#include <string>

namespace kiln::compiler {

std::string clang_path();
std::string lld_path();
// The A64 libgcc, which comes with the A64 standard headers.
std::string device_libgcc_path();

// The program or library that holds this code.
std::string own_path();
// Holds include/ and runtime/: firmware/ of the source tree, or PREFIX/share/kiln.
std::string data_folder();
// Holds libkiln.so.
std::string library_folder();

}  // namespace kiln::compiler
