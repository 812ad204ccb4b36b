#include "tools/report/findings.h"

#include <fmt/core.h>

#include <algorithm>

#include "emu/machine/machine.h"
#include "isa/support/error.h"
#include "isa/support/files.h"
#include "isa/support/parse_whole.h"
#include "isa/support/text.h"
#include "tools/report/findings_fix.h"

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

// A line that calls nothing, such as a plain store, takes its dialect from the whole program.
Dialect dialect_of(const ResolvedSite& site, const linker::Image& image,
                   const linker::SourceMap& map) {
  if (image.language == linker::Language::assembly) return Dialect::assembly;
  const auto is_ascend_c = [](const auto& row) {
    return contains(row.file, "include/ascendc/") || contains(row.file, "include/lib/");
  };
  const bool ascend_c = site.user_frame > 0 ? is_ascend_c(site.stack[site.user_frame - 1])
                                            : std::ranges::any_of(map.lines(), is_ascend_c);
  return ascend_c ? Dialect::ascend_c : Dialect::intrinsics;
}

// Findings with one key say the same thing to the user.
std::string folding_key(const ResolvedFinding& finding) {
  std::vector<std::string> places;
  for (const ResolvedSite& site : finding.sites) places.push_back(site.place() + " " + site.pipe);
  std::ranges::sort(places);
  std::string key = fmt::format("{} {}", name_of(finding.kind), name_of(finding.severity));
  for (const std::string& place : places) key += "\n" + place;
  return places.empty() ? key + finding.message : key;
}

bool covers(const Suppression& suppression, const ResolvedFinding& finding) {
  if (suppression.kind != finding.kind) return false;
  if (suppression.file.empty()) return true;
  return std::ranges::any_of(finding.sites, [&](const ResolvedSite& site) {
    return (site.file == suppression.file || site.file.ends_with("/" + suppression.file)) &&
           (suppression.line == 0 || suppression.line == site.line);
  });
}

bool comment_ignores(std::string_view line, emu::FindingKind kind) {
  constexpr std::string_view kTag = "kiln-ignore:";
  const size_t at = line.find(kTag);
  if (at == std::string_view::npos) return false;
  return std::ranges::any_of(split(line.substr(at + kTag.size()), ','), [&](std::string_view item) {
    item = trim(item);
    return item.substr(0, item.find_first_of(" \t*")) == name_of(kind);
  });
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

size_t Findings::count(emu::Severity severity) const {
  return static_cast<size_t>(std::ranges::count(shown, severity, &ResolvedFinding::severity));
}

bool is_library_file(const std::string& path) {
  constexpr std::string_view kMarks[] = {"firmware/include/", "kiln/include/", "include/pto/",
                                         "/usr/include/",     "/lib/clang/",   "<kiln"};
  return std::ranges::any_of(kMarks, [&](std::string_view mark) { return contains(path, mark); });
}

Suppression parse_suppression(const std::string& text) {
  const auto fail = [&](const std::string& cause) {
    return InputError(fmt::format("--suppress {}: {}", text, cause));
  };
  const std::vector<std::string_view> parts = split(text, ':');
  if (parts.empty() || parts.size() > 3) throw fail("write KIND, KIND:FILE or KIND:FILE:LINE");
  const auto kind = parse_name<emu::FindingKind>(parts[0]);
  if (!kind) {
    throw fail(fmt::format("there is no finding of kind '{}'{}", parts[0],
                           did_you_mean(parts[0], names_of<emu::FindingKind>())));
  }
  if (*kind >= emu::FindingKind::deadlock) {
    throw fail("a finding of this kind ends the run, so it cannot be suppressed");
  }
  Suppression suppression{*kind, parts.size() > 1 ? std::string(parts[1]) : "", 0};
  if (parts.size() > 1 && suppression.file.empty()) throw fail("the file name is empty");
  if (parts.size() == 3) {
    suppression.line = parse_whole<unsigned>(parts[2]).value_or(0);
    if (suppression.line == 0) {
      throw fail(fmt::format("'{}' is not a line number", parts[2]));
    }
  }
  return suppression;
}

const linker::SourceMap& FindingResolver::source_map(const linker::ImagePtr& image) {
  auto& map = maps_[image.get()];
  if (!map) map = std::make_shared<linker::SourceMap>(image);
  return *map;
}

const std::string& FindingResolver::line_of(const std::string& file, unsigned line) {
  static const std::string kNothing;
  const auto [entry, is_new] = files_.try_emplace(file);
  std::vector<std::string>& lines = entry->second;
  if (is_new && !file.empty()) {
    try {
      const std::string text = read_text_file(file);
      for (const std::string_view piece : split(text, '\n')) lines.emplace_back(piece);
    } catch (const InputError&) {
      lines.clear();  // an image may outlive its source; the finding stands without an excerpt
    }
  }
  return line >= 1 && line <= lines.size() ? lines[line - 1] : kNothing;
}

ResolvedSite FindingResolver::resolve(const emu::Origin& origin) {
  ResolvedSite site;
  site.pc = origin.pc;
  site.core = machine_.chip().core_name(origin.core);
  site.pipe = name_of(origin.pipe == Pipe::all ? Pipe::s : origin.pipe);
  if (origin.core == emu::kNoCore || origin.task >= machine_.task_count()) return site;

  const linker::ImagePtr& image = machine_.task(origin.task).launch.image;
  const linker::SourceMap& map = source_map(image);
  site.stack = map.frames(origin.pc);
  for (const uint64_t return_address : machine_.call_stack(origin.stack)) {
    const auto& frames = map.frames(return_address - 4);
    site.stack.insert(site.stack.end(), frames.begin(), frames.end());
  }
  if (site.stack.empty() && image->language == linker::Language::cpp)
    site.stack = last_line_of(map, machine_.task(origin.task).kernel.name);
  if (site.stack.empty()) return site;

  const auto user = std::ranges::find_if(site.stack, [](const linker::SourceFrame& frame) {
    return frame.line != 0 && !is_library_file(frame.file);
  });
  if (user != site.stack.end()) site.user_frame = static_cast<size_t>(user - site.stack.begin());
  site.file = site.stack[site.user_frame].file;
  site.line = site.stack[site.user_frame].line;
  site.excerpt = line_of(site.file, site.line);
  site.dialect = dialect_of(site, *image, map);
  return site;
}

ResolvedFinding FindingResolver::resolve(const emu::Finding& finding) {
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
  resolved.fix = word_steps(finding.steps, sites);
  if (!resolved.fix.empty() && !finding.fix.empty()) resolved.fix += "; ";
  resolved.fix += with_places(finding.fix, sites);
  return resolved;
}

bool FindingResolver::ignored(const ResolvedFinding& finding) {
  if (finding.kind >= emu::FindingKind::deadlock) return false;
  return std::ranges::any_of(finding.sites, [&](const ResolvedSite& site) {
    const std::string_view above = trim(line_of(site.file, site.line - 1));
    const bool is_comment = above.starts_with("//") || above.starts_with("/*");
    return comment_ignores(site.excerpt, finding.kind) ||
           (is_comment && comment_ignores(above, finding.kind));
  });
}

Findings FindingResolver::collect(const std::vector<Suppression>& suppressions, bool ended_early) {
  Findings result;
  result.dropped = machine_.findings().dropped();
  std::map<std::string, size_t> position;
  const std::vector<emu::Finding> findings = machine_.findings().sorted();
  for (const emu::Finding& raw : findings) {
    ResolvedFinding finding = resolve(raw);
    const auto covers_it = [&](const Suppression& one) { return covers(one, finding); };
    const bool ended_the_run = ended_early && &raw == &findings.back();
    if (!ended_the_run && (std::ranges::any_of(suppressions, covers_it) || ignored(finding))) {
      ++result.suppressed;
      continue;
    }
    const auto [entry, is_new] = position.try_emplace(folding_key(finding), result.shown.size());
    if (is_new || ended_the_run) {
      result.shown.push_back(std::move(finding));
    } else {
      result.shown[entry->second].count += finding.count;
    }
  }
  return result;
}

}  // namespace kiln::report
