#include "tools/report/findings.h"

#include <fmt/core.h>

#include <algorithm>

#include "emu/machine/machine.h"
#include "tools/report/source_text.h"

namespace kiln::report {
namespace {

bool contains(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

// Replaces "{N}" with the place of site N.
std::string with_places(std::string text, const std::vector<ResolvedSite>& sites) {
  for (size_t i = 0; i < sites.size(); ++i) {
    const std::string key = fmt::format("{{{}}}", i);
    const std::string place = sites[i].place();
    for (size_t at = text.find(key); at != std::string::npos;
         at = text.find(key, at + place.size())) {
      text.replace(at, key.size(), place);
    }
  }
  return text;
}

// Kiln's own headers, or the vendor's.
bool is_ascend_c(const std::string& file) {
  constexpr std::string_view kFolders[] = {"include/ascendc/", "include/lib/", "basic_api/",
                                           "adv_api/"};
  return std::ranges::any_of(kFolders, [&](std::string_view one) { return contains(file, one); });
}

// Stands for the start-up code that calls some compiled kernels, which has no lines of its own.
std::vector<linker::SourceFrame> last_line_of(const linker::SourceMap& map,
                                              std::string_view kernel) {
  const auto plain = [](std::string_view name) { return name.substr(0, name.find('<')); };
  std::vector<linker::SourceFrame> last;
  for (const linker::LineRow& row : map.lines()) {
    const auto& frames = map.frames(row.address);
    if (frames.empty() || plain(frames.back().function) != plain(kernel)) continue;
    if (last.empty() || frames.back().line > last[0].line) last = {frames.back()};
  }
  return last;
}

}  // namespace

std::string ResolvedSite::place() const {
  if (!file.empty()) return fmt::format("{}:{}", file, line);
  return pc == 0 ? "the host" : fmt::format("pc {:#x}", pc);
}

std::string ResolvedSite::callee() const {
  if (user_frame == 0) return {};
  const std::string& function = stack[user_frame - 1].function;
  return function.substr(0, function.find('<'));
}

size_t Findings::count(emu::Severity severity) const {
  return static_cast<size_t>(std::ranges::count(shown, severity, &ResolvedFinding::severity));
}

const FindingResolver::Program& FindingResolver::program_of(const linker::ImagePtr& image) {
  Program& program = programs_[image.get()];
  if (!program.map) {
    program.map = std::make_shared<linker::SourceMap>(image);
    program.uses_ascend_c =
        std::ranges::any_of(program.map->lines(), is_ascend_c, &linker::LineRow::file);
  }
  return program;
}

const SourceText& FindingResolver::source(const std::string& file) {
  std::shared_ptr<SourceText>& text = sources_[file];
  if (!text) text = std::make_shared<SourceText>(file);
  return *text;
}

ResolvedSite FindingResolver::resolve(const emu::Origin& origin) {
  ResolvedSite site;
  site.pc = origin.pc;
  site.core = machine_.chip().core_name(origin.core);
  site.pipe = name_of(origin.pipe == Pipe::all ? Pipe::s : origin.pipe);
  if (origin.core == emu::kNoCore || origin.task >= machine_.task_count()) return site;

  const linker::ImagePtr& image = machine_.task(origin.task).launch.image;
  const Program& program = program_of(image);
  const linker::SourceMap& map = *program.map;
  site.stack = map.frames(origin.pc);
  for (const uint64_t return_address : machine_.call_stack(origin.stack)) {
    const auto& frames = map.frames(return_address - 4);
    site.stack.insert(site.stack.end(), frames.begin(), frames.end());
  }
  if (site.stack.empty() && image->language == linker::Language::cpp)
    site.stack = last_line_of(map, machine_.task(origin.task).kernel.name);
  if (site.stack.empty()) return site;

  const auto user = std::ranges::find_if(site.stack, [](const linker::SourceFrame& frame) {
    return frame.line != 0 && !frame.library;
  });
  if (user != site.stack.end()) site.user_frame = static_cast<size_t>(user - site.stack.begin());
  site.file = site.stack[site.user_frame].file;
  site.line = site.stack[site.user_frame].line;
  site.excerpt = source(site.file).line(site.line);
  if (image->language == linker::Language::cpp) {
    // A line that calls nothing, such as a plain store, takes its dialect from the whole program.
    const bool ascend_c = site.user_frame > 0 ? is_ascend_c(site.stack[site.user_frame - 1].file)
                                              : program.uses_ascend_c;
    site.dialect = ascend_c ? Dialect::ascend_c : Dialect::intrinsics;
  }
  return site;
}

ResolvedFinding FindingResolver::without_fix(const emu::Finding& finding) {
  ResolvedFinding resolved;
  resolved.kind = finding.kind;
  resolved.severity = finding.severity;
  resolved.count = finding.count;
  std::vector<ResolvedSite>& sites = resolved.sites;
  for (const emu::Site& site : finding.sites) sites.push_back(resolve(site.origin));
  for (size_t i = 0; i < sites.size(); ++i)
    sites[i].note = with_places(finding.sites[i].note, sites);
  for (const std::string& note : finding.notes) resolved.notes.push_back(with_places(note, sites));
  resolved.message = with_places(finding.message, sites);
  resolved.fix = with_places(finding.fix, sites);
  return resolved;
}

ResolvedFinding FindingResolver::resolve(const emu::Finding& finding) {
  ResolvedFinding resolved = without_fix(finding);
  add_fix(finding, false, resolved);
  return resolved;
}

}  // namespace kiln::report
