#include "tools/cases/coverage.h"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

#include "tools/report/findings.h"

namespace kiln::cases {

void Coverage::add(const Coverage& other) {
  for (const auto& [file, lines] : other.files) {
    auto& totals = files[std::filesystem::absolute(file).lexically_normal()];
    for (const auto& [line, count] : lines) totals[line] += count;
  }
}

std::string Coverage::lcov() const {
  std::string text;
  for (const auto& [file, lines] : files) {
    text += fmt::format("TN:\nSF:{}\n", file);
    size_t hit = 0;
    for (const auto& [line, count] : lines) {
      text += fmt::format("DA:{},{}\n", line, count);
      hit += count > 0 ? 1 : 0;
    }
    text += fmt::format("LF:{}\nLH:{}\nend_of_record\n", lines.size(), hit);
  }
  return text;
}

CoverageCounter::CoverageCounter(emu::Machine& machine) {
  machine.attach(*this);
  for (emu::CoreId core = 0; core < machine.core_count(); ++core) {
    machine.trace_instructions(core, true);
  }
}

void CoverageCounter::on_launch(const emu::Task& task) {
  by_task_.resize(std::max<size_t>(by_task_.size(), task.id + 1));
  by_task_[task.id] = &images_[task.launch.image];
}

void CoverageCounter::on_instruction(const emu::Origin& origin, emu::Cycle) {
  ++(*by_task_[origin.task])[origin.pc];
}

void CoverageCounter::on_thread_instruction(const emu::Origin& origin, uint64_t times) {
  (*by_task_[origin.task])[origin.pc] += times;
}

Coverage CoverageCounter::coverage() const {
  Coverage result;
  for (const auto& [image, counts] : images_) {
    const linker::SourceMap map(image);
    for (const linker::AddressRange& range : image->code) {
      for (uint64_t pc = range.begin; pc < range.end; pc += sizeof(uint32_t)) {
        const auto count = counts.find(pc);
        for (const linker::SourceFrame& frame : map.frames(pc)) {
          if (frame.line == 0 || frame.library) continue;
          uint64_t& most = result.files[frame.file][frame.line];
          if (count != counts.end()) most = std::max(most, count->second);
        }
      }
    }
  }
  return result;
}

}  // namespace kiln::cases
