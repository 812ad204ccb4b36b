// Keeps a command from overwriting a file that it reads, or writing one file twice. Whichever of
// the two uses comes second throws InputError, and from then on no claimed output is written.
// Symbolic and hard links count as the file that they lead to. Safe on any thread.
#pragma once

#include <cstdint>
#include <string>

namespace kiln {

enum class Overwrite : uint8_t {
  results,  // but no source or case: its name is the likeliest slip, as in `--junit *.toml`
  sources,  // for an output that is itself assembly, C++ or TOML
  inputs,   // for an update in place, such as an inout tensor
};

// For a program's main(). Until then nothing is recorded, as a library's caller may well write a
// file that it has read.
void guard_files();

// Before any work. `option` is how the user named it, like "--report". Also throws if the path
// cannot be written.
void claim_output(const std::string& path, const std::string& option,
                  Overwrite may_overwrite = Overwrite::results);

// read_file calls this. So must whatever opens an input in another way.
void note_input(const std::string& path);

// AtomicFile calls this: throws if `path` is a claimed output and there has been a clash.
void require_no_clash(const std::string& path);

}  // namespace kiln
