#include "tools/debugger/locations.h"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <utility>

#include "isa/assembler/diagnostics.h"
#include "isa/support/parse_whole.h"
#include "tools/debugger/expression.h"
#include "tools/debugger/instructions.h"
#include "tools/debugger/names.h"

namespace kiln::debugger {
namespace {

using linker::ImagePtr;
using linker::SourceFrame;

// The scope's own first.
std::vector<ImagePtr> images_to_search(const Scope& scope) {
  std::vector<ImagePtr> images = scope.debugger.target().images();
  std::erase(images, scope.image());
  images.insert(images.begin(), scope.image());
  return images;
}

template <class Visit>
void for_each_frame(const linker::SourceMap& sources, const Visit& visit) {
  for (const linker::LineRow& row : sources.lines()) {
    for (const SourceFrame& frame : sources.frames(row.address)) visit(frame);
  }
}

// The image's paths for the file. An editor gives a whole path, which may lead through links.
std::set<std::string> files_named(std::string_view name, const linker::SourceMap& sources) {
  std::set<std::string> files;
  for_each_frame(sources, [&](const SourceFrame& frame) { files.insert(frame.file); });
  std::erase_if(files, [&](const std::string& path) {
    std::error_code unknown;
    return path != name && !path.ends_with(fmt::format("/{}", name)) &&
           !std::filesystem::equivalent(path, name, unknown);
  });
  return files;
}

// The first address of each stretch of rows with a frame that matches. A compiler scatters a line,
// so there it is the first for each chain of calls.
template <class Matches>
std::set<uint64_t> stretches(const ImagePtr& image, Inspector& look, const Matches& matches) {
  const linker::SourceMap& sources = look.sources(image);
  const bool is_compiled = image->language == linker::Language::cpp;
  std::set<uint64_t> starts;
  std::set<std::string> chains;
  bool inside = false;
  for (const linker::LineRow& row : sources.lines()) {
    const auto& frames = sources.frames(row.address);
    const auto found = std::ranges::find_if(frames, matches);
    const bool was_inside = std::exchange(inside, found != frames.end());
    if (!inside) continue;
    // A mixed kernel has each function twice, under one name.
    const linker::Symbol* function = function_around(*image, row.address);
    std::string chain = std::to_string(function != nullptr ? function->address : 0);
    for (auto caller = found + 1; caller != frames.end(); ++caller)
      chain += fmt::format(" {}:{}", caller->file, caller->line);
    if (is_compiled ? !chains.insert(chain).second : was_inside) continue;
    const bool is_entry = function != nullptr && function->address == row.address;
    starts.insert(is_entry ? look.skip_prologue(image, row.address) : row.address);
  }
  return starts;
}

Location with_source(const ImagePtr& image, std::set<uint64_t> addresses, Inspector& look) {
  const auto& frames = look.sources(image).frames(*addresses.begin());
  const auto user = std::ranges::find_if(frames, is_users);
  return {image, std::move(addresses),
          user == frames.end() ? SourceLine{} : SourceLine{user->file, user->line}};
}

std::optional<SourceLine> parse_line(std::string_view text, const Scope& scope) {
  const size_t colon = text.rfind(':');
  const bool is_relative = text.starts_with('+') || text.starts_with('-');
  const auto number = parse_whole<unsigned>(text.substr(is_relative ? 1 : colon + 1));
  if (!number) return std::nullopt;
  if (colon != std::string_view::npos)
    return SourceLine{std::string(text.substr(0, colon)), *number};
  const SourceFrame here = current_frame(scope).source;
  if (!is_relative) return SourceLine{here.file, *number};
  return SourceLine{
      here.file, text[0] == '+' ? here.line + *number : here.line - std::min(*number, here.line)};
}

}  // namespace

Frame current_frame(const Scope& scope) {
  Inspector& look = scope.look();
  if (look.core(scope.core).used) return frame_of(scope);
  const isa::Kernel& kernel = look.machine().task(look.core(scope.core).block.task).kernel;
  const uint64_t entry =
      emu::kind_of(scope.core) == CoreKind::aic ? kernel.aic_entry : kernel.aiv_entry;
  const linker::SourceMap& sources = look.sources(scope.image());
  for (const linker::LineRow& row : sources.lines()) {
    if (row.end <= entry) continue;
    const auto& frames = sources.frames(row.address);
    const auto user = std::ranges::find_if(frames, is_users);
    if (user != frames.end()) return {row.address, *user};
  }
  return {entry, {}};
}

Location locate_line(std::string_view file, unsigned line, const Scope& scope) {
  Inspector& look = scope.look();
  for (const ImagePtr& image : images_to_search(scope)) {
    const std::set<std::string> files = files_named(file, look.sources(image));
    const SourceFrame* nearest = nullptr;
    for_each_frame(look.sources(image), [&](const SourceFrame& frame) {
      const bool is_nearer =
          frame.line >= line && (nearest == nullptr || frame.line < nearest->line);
      if (is_nearer && files.contains(frame.file)) nearest = &frame;
    });
    if (nearest == nullptr) continue;
    const auto matches = [&](const SourceFrame& frame) {
      return frame.line == nearest->line && frame.file == nearest->file;
    };
    return {image, stretches(image, look, matches), {nearest->file, nearest->line}};
  }
  throw InputError(
      fmt::format("No code at or after line {} in file {}.", line, isa::in_quotes(file)));
}

Location locate_function(std::string_view name, const Scope& scope) {
  std::string_view bare = name.substr(0, name.find_first_of("(<"));
  bare.remove_prefix(bare.rfind(':') + 1);
  const auto matches = [&](const SourceFrame& frame) {
    return frame.function.substr(0, frame.function.find('<')) == bare;
  };
  for (const ImagePtr& image : images_to_search(scope)) {
    std::set<uint64_t> starts;
    if (image->language == linker::Language::cpp) starts = stretches(image, scope.look(), matches);
    const auto label = std::ranges::find(image->symbols, name, &linker::Symbol::name);
    if (starts.empty() && label != image->symbols.end() &&
        starts_instruction(*image, label->address))
      starts = {label->address};
    if (!starts.empty()) return with_source(image, std::move(starts), scope.look());
  }
  if (memory_named(name, scope))
    throw InputError(fmt::format("{} is data; `watch` stops on that.", isa::in_quotes(name)));
  refuse_name(name, scope);
}

Location locate_address(uint64_t address, const Scope& scope) {
  if (!starts_instruction(*scope.image(), address))
    throw InputError(fmt::format("No instruction starts at {:#x}.", address));
  return with_source(scope.image(), {address}, scope.look());
}

Location parse_location(std::string_view text, const Scope& scope) {
  if (text.empty()) return locate_address(current_frame(scope).pc, scope);
  if (text.starts_with('*')) return locate_address(evaluate(text.substr(1), scope).bits, scope);
  if (const auto place = parse_line(text, scope))
    return locate_line(place->file, place->line, scope);
  return locate_function(text, scope);
}

SourceLine parse_source_line(std::string_view text, const Scope& scope) {
  const std::optional<SourceLine> typed = parse_line(text, scope);
  const SourceLine place = typed ? *typed : parse_location(text, scope).source;
  if (place.file.empty()) throw InputError("The image has no line for this.");
  for (const ImagePtr& image : images_to_search(scope)) {
    const std::set<std::string> files = files_named(place.file, scope.look().sources(image));
    if (!files.empty()) return {*files.begin(), place.line};
  }
  throw InputError(fmt::format("No source file named {}.", isa::in_quotes(place.file)));
}

}  // namespace kiln::debugger
