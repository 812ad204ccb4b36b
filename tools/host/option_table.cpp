#include "tools/host/option_table.h"

#include "linker/memory_map.h"

namespace kiln::host {
namespace {

using enum Option::Trait;

constexpr unsigned kFlag = kRunFlag | kTestFlag;
constexpr unsigned kEverywhere = kFlag | kVariable | kCaseKey;

// clang-format off
const Option kTable[] = {
    // What to run.
    {"case", &Options::case_label, "LABEL", kFlag,
     "Which run of a test case, as `kiln test --list` names them"},
    {"param", &Options::params, "NAME=VALUE", kFlag,
     "Replace a param of a test case, or give a size that an operator's shapes name"},
    {"chip", &Options::chip, "220x|351x|FILE", kFlag | kVariable,
     "The chip profile (default 220x)"},
    {"kernel", &Options::entry, "NAME", kRunFlag,
     "The entry, if the file has several"},
    {"blocks", &Options::blocks, "N", kRunFlag,
     "Number of blocks (default 1)", {1, 65535}},
    {"cores", &Options::cores, "aic|aiv|mix", kRunFlag | kChoice,
     "Kind of core (default: what the kernel declares)"},
    {"devices", &Options::devices, "N", kRunFlag | kVariable | kCaseKey,
     "Run on 1 to 8 devices, each with its own GM", {1, memory_map::kMaxDevices}},

    // How to build it.
    {"defines", &Options::defines, "NAME[=VALUE]", kFlag,
     "Define a symbol or macro", {}, "-D"},
    {"include_dirs", &Options::include_dirs, "DIR", kFlag,
     "Look here for included files", {}, "-I"},
    {"ascendc", &Options::ascendc, "DIR", kFlag | kVariable | kCaseKey | kInputPath,
     "Compile C++ on the vendor's Ascend C: a checkout of asc-devkit, or a toolkit"},
    {"optimisation", &Options::optimisation, "0|1|2", kFlag | kCaseKey,
     "How C++ is compiled: -O0 is for debugging (default -O1)", {0, 2}, "-O"},

    // Its data.
    {"arg", &Options::arguments, "SPEC", kRunFlag,
     "The next argument: in:[TYPE:SHAPE:]PATH, out:TYPE:SHAPE:PATH,\n"
     "inout:[TYPE:SHAPE:]PATH:OUTPATH, scratch:BYTES, struct:PATH or TYPE:VALUE"},
    {"input", &Options::inputs, "NAME=[TYPE:SHAPE:]PATH", kRunFlag,
     "An operator's input. NAME=TYPE:SHAPE[=EXPRESSION] generates its values"},
    {"output", &Options::outputs, "NAME=[TYPE:SHAPE:]PATH", kRunFlag,
     "Save an operator's output, or an input that it has changed"},
    {"attr", &Options::attributes, "NAME=VALUE", kRunFlag,
     "An operator's attribute"},
    {"format", &Options::formats, "NAME=FORMAT", kRunFlag,
     "The format of an operator's tensor, such as NZ (default: ND if it takes that)"},
    {"host_seconds", &Options::host_seconds, "X", kFlag,
     "CPU time for an operator's tiling or inference (default 5)"},
    {"expect", &Options::expects, "N:PATH", kRunFlag,
     "Compare argument N (from 0) with a golden file"},
    {"rtol", &Options::rtol, "X", kRunFlag,
     "Relative tolerance (default: by type)"},
    {"atol", &Options::atol, "X", kRunFlag,
     "Absolute tolerance (default: by type)"},

    // The machine.
    {"exit_cache", &Options::exit_cache, "flush|invalidate|keep", kEverywhere | kChoice,
     "What happens to DataCaches when a kernel ends (default flush)"},
    {"sync", &Options::sync, "manual|vendor|auto", kEverywhere | kChoice,
     "Ordering supplied for the kernel (default: vendor for C++, else manual)"},

    // The checker.
    {"suppress", &Options::suppressions, "KIND[:FILE[:LINE]]", kEverywhere,
     "Hide these findings"},
    {"severity", &Options::severities, "KIND=error|warning", kEverywhere,
     "Give findings of this kind another severity"},
    {"known", &Options::known, "FILE", kEverywhere | kInputPath,
     "Leave out the findings that --save-known put in this file"},
    {"save_known", &Options::save_known, "FILE", kFlag | kVariable | kOutputPath | kSameResult,
     "Write all of the findings to a file for --known"},
    {"gm", &Options::gm, "zero|undefined", kEverywhere | kChoice,
     "Whether out: and scratch: buffers count as written (default zero)"},
    {"confirm", &Options::confirm, "", kFlag | kVariable,
     "For each conflict, look for a legal schedule that changes an output"},
    {"no_check", &Options::no_check, "", kFlag | kVariable,
     "Turn the hazard checker off"},

    // The run.
    {"timing_only", &Options::timing_only, "", kEverywhere,
     "Skip payload arithmetic and data movement"},
    {"max_cycles", &Options::max_cycles, "N", kEverywhere,
     "Stop after this many cycles"},
    {"explore", &Options::explore, "N", kFlag,
     "Run N perturbed schedules", {1, 100000}},
    {"seed", &Options::seed, "N", kFlag | kVariable,
     "Run one perturbed legal schedule"},
    {"schedule", &Options::schedule, "hold:PC:CYCLES[:CORE]|evict", kFlag | kVariable,
     "Run a schedule that --confirm has found"},
    {"threads", &Options::threads, "N", kFlag | kVariable | kSameResult,
     "Host threads (default: all)", {1, 1024}},

    // What comes of it.
    {"report", &Options::report, "FILE", kRunFlag | kVariable | kOutputPath | kSameResult,
     "Write the result as JSON"},
    {"trace", &Options::trace, "FILE", kRunFlag | kVariable | kOutputPath | kSameResult,
     "Write a Chrome/Perfetto trace"},
    {"html", &Options::html, "FILE", kProfileFlag | kVariable | kOutputPath | kSameResult,
     "Write a page with swim lanes, source and a roofline"},
    {"csv", &Options::csv, "FILE", kProfileFlag | kVariable | kOutputPath | kSameResult,
     "Write each core's pipe times, as in PipeUtilization.csv"},
    {"gdb_port", &Options::gdb_port, "PORT", kVariable | kSameResult,
     "Wait for gdb on this port of 127.0.0.1", {0, 65535}},
};
// clang-format on

}  // namespace

std::span<const Option> option_table() { return kTable; }

}  // namespace kiln::host
