// Threads, their frames, and the scopes of a frame.
#include <fmt/core.h>

#include <filesystem>

#include "tools/dap/server.h"
#include "tools/debugger/names.h"

namespace kiln::dap {

using debugger::Scope;

namespace {

std::vector<debugger::Child> register_variables(const Scope& scope) {
  using enum debugger::RegisterGroup;
  std::vector<debugger::Child> all;
  for (const auto group : {general, floating, special}) {
    for (const std::string& name : register_names(group))
      all.push_back({"$" + name, register_named(name, scope)});
  }
  return all;
}

debugger::Rows rows_or_reason(debugger::Rows (*view)(const Scope&), const Scope& scope) {
  try {
    return view(scope);
  } catch (const InputError& error) {
    return {{"unknown", error.what()}};
  }
}

}  // namespace

Json source_json(const std::string& file) {
  const std::filesystem::path path = std::filesystem::absolute(file).lexically_normal();
  return {{"name", path.filename().string()}, {"path", path.string()}};
}

Json Server::threads(const Json&) {
  Json all = Json::array();
  if (!debugger_) return {{"threads", all}};
  debugger::Inspector& look = debugged().look();
  std::vector<emu::CoreId> cores = look.threads();
  if (cores.empty()) cores = {debugged().selected};
  for (const emu::CoreId core : cores) {
    const std::string name =
        fmt::format("{}, block {}", look.core_name(core), look.core(core).block.index);
    all.push_back({{"id", core + 1}, {"name", name}});
  }
  return {{"threads", std::move(all)}};
}

Json Server::frame_json(const debugger::Frame& frame, StackFrame meaning) {
  frames_.push_back(std::move(meaning));
  const linker::SourceFrame& source = frame.source;
  Json json = {{"id", frames_.size()},
               {"name", source.function},
               {"line", 0},
               {"column", 0},
               {"instructionPointerReference", fmt::format("{:#x}", frame.pc)}};
  if (!debugger::is_users(source)) json["presentationHint"] = "subtle";
  if (source.line == 0) return json;
  json["source"] = source_json(source.file);
  json["line"] = source.line - 1 + first_line_;
  json["column"] = first_column_;
  return json;
}

// The stack starts at the user's innermost frame. After a finding, its line comes before that, as
// the core may have issued that command long ago and gone on.
Json Server::stack_trace(const Json& arguments) {
  const emu::CoreId core = core_of(arguments);
  debugger::Inspector& look = debugged().look();
  Json all = Json::array();
  if (!look.core(core).used) return {{"stackFrames", all}, {"totalFrames", 0}};
  const emu::Origin here = look.origin(core);
  const debugger::Frames frames = look.frames(here);
  if (!halt_.sites.empty() && halt_.sites[0].core == core) {
    const debugger::Frames there = look.user_frames(halt_.sites[0]);
    if (!same_line(there, look.user_frames(here))) {
      all.push_back(
          frame_json(there[0], {{debugged(), core}, "Locals, now at " + look.place(here)}));
      all.back()["name"] =
          fmt::format("{} ({}, on pipe {})", there[0].source.function,
                      name_of(halt_.findings[0].kind), name_of(halt_.sites[0].pipe));
    }
  }
  for (size_t index = look.first_user_frame(here); index < frames.size(); ++index)
    all.push_back(frame_json(frames[index], {{debugged(), core, index}}));

  const size_t total = all.size();
  const size_t first = std::min(arguments.value("startFrame", size_t{0}), total);
  const size_t levels = arguments.value("levels", size_t{0});
  Json shown = Json::array();
  for (size_t i = first; i < total && (levels == 0 || i - first < levels); ++i)
    shown.push_back(all[i]);
  return {{"stackFrames", std::move(shown)}, {"totalFrames", total}};
}

const Server::StackFrame& Server::frame_of(const Json& arguments) {
  const size_t index = arguments.at("frameId").get<size_t>() - 1;
  if (index >= frames_.size()) throw InputError("That frame is from an earlier stop.");
  return frames_[index];
}

Scope Server::scope_of(const Json& arguments) {
  if (arguments.value("frameId", Json()).is_null()) return {debugged(), debugged().selected};
  return frame_of(arguments).scope;
}

Json Server::scopes(const Json& arguments) {
  using enum debugger::VariableGroup;
  const Scope scope = frame_of(arguments).scope;
  Json all = Json::array();
  const auto add = [&](const std::string& name, Node node) {
    all.push_back(
        {{"name", name}, {"variablesReference", add_node(std::move(node))}, {"expensive", false}});
  };
  std::vector<debugger::Child> own = variables_in(parameters, scope);
  for (const debugger::Child& local : variables_in(locals, scope)) own.push_back(local);
  add(frame_of(arguments).locals_title, {.scope = scope, .variables = std::move(own)});
  all.back()["presentationHint"] = "locals";
  add("GM buffers", {.scope = scope, .variables = variables_in(buffers, scope)});
  if (!scope.image()->tiles.empty())
    add("Tiles", {.scope = scope, .variables = variables_in(tiles, scope)});
  add("Pipes", {.scope = scope, .rows = view_pipes(scope)});
  add("Flags", {.scope = scope, .rows = view_flags(scope)});
  add("Cross-core flags", {.scope = scope, .rows = view_cross_core(scope)});
  add("Queues", {.scope = scope, .rows = rows_or_reason(debugger::view_queues, scope)});
  add("DataCache", {.scope = scope, .rows = rows_or_reason(debugger::view_data_cache, scope)});
  add("Registers", {.scope = scope, .variables = register_variables(scope)});
  all.back()["presentationHint"] = "registers";
  return {{"scopes", std::move(all)}};
}

}  // namespace kiln::dap
