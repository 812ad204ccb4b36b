// Raw memory, and instructions.
#include <fmt/core.h>
#include <resolv.h>

#include <algorithm>
#include <ranges>

#include "isa/support/parse_whole.h"
#include "tools/dap/server.h"
#include "tools/debugger/instructions.h"

namespace kiln::dap {
namespace {

constexpr uint64_t kMaxReadBytes = 4 << 20;
constexpr int64_t kMaxInstructions = 1 << 14;

std::string to_base64(const std::vector<std::byte>& bytes) {
  std::string text(bytes.size() / 3 * 4 + 5, '\0');
  text.resize(static_cast<size_t>(b64_ntop(reinterpret_cast<const unsigned char*>(bytes.data()),
                                           bytes.size(), text.data(), text.size())));
  return text;
}

std::vector<std::byte> from_base64(const std::string& text) {
  std::vector<std::byte> bytes(text.size());
  const int count =
      b64_pton(text.c_str(), reinterpret_cast<unsigned char*>(bytes.data()), bytes.size());
  if (count < 0) throw InputError("The data is not in base64.");
  bytes.resize(static_cast<size_t>(count));
  return bytes;
}

// As many of them as lie before the end of their memory.
std::vector<std::byte> readable_bytes(const debugger::Scope& scope, uint64_t address,
                                      uint64_t count) {
  const auto can_read = [&](uint64_t bytes) {
    try {
      return !scope.read(address, bytes).empty();
    } catch (const InputError&) {
      return false;
    }
  };
  const auto sizes = std::views::iota(1U, static_cast<unsigned>(count) + 1);
  const auto readable =
      static_cast<uint64_t>(std::ranges::partition_point(sizes, can_read) - sizes.begin());
  return readable == 0 ? std::vector<std::byte>{} : scope.read(address, readable);
}

// An editor asks for instructions beyond the code too, and must get as many as it asks for.
Json no_instruction(uint64_t address) {
  return {{"address", fmt::format("{:#x}", address)},
          {"instruction", ""},
          {"presentationHint", "invalid"}};
}

}  // namespace

// An address on chip means nothing without its core, so another than the selected one is named.
std::string Server::reference_to(uint64_t address, emu::CoreId core) {
  return fmt::format("{:#x}{}", address,
                     core == debugged().selected ? "" : fmt::format("@{}", core + 1));
}

std::pair<uint64_t, emu::CoreId> Server::place_of(const Json& arguments, const char* key) {
  const std::string reference = arguments.at(key);
  const size_t mark = reference.find('@');
  const auto address = parse_unsigned(reference.substr(0, mark));
  const auto thread = parse_unsigned(mark == std::string::npos ? "0" : reference.substr(mark + 1));
  if (!address || !thread) throw InputError(fmt::format("'{}' is not an address.", reference));
  return {*address + static_cast<uint64_t>(arguments.value("offset", int64_t{0})),
          core_of({{"threadId", *thread}})};
}

Json Server::read_memory(const Json& arguments) {
  const auto [address, core] = place_of(arguments, "memoryReference");
  const uint64_t count = std::min(arguments.at("count").get<uint64_t>(), kMaxReadBytes);
  const std::vector<std::byte> bytes = readable_bytes({debugged(), core}, address, count);
  return {{"address", fmt::format("{:#x}", address)},
          {"data", to_base64(bytes)},
          {"unreadableBytes", count - bytes.size()}};
}

Json Server::write_memory(const Json& arguments) {
  const auto [address, core] = place_of(arguments, "memoryReference");
  const std::vector<std::byte> bytes = from_base64(arguments.at("data"));
  if (!bytes.empty()) debugged().write_memory(core, address, bytes);
  return {{"bytesWritten", bytes.size()}};
}

Json Server::disassemble(const Json& arguments) {
  const auto [address, core] = place_of(arguments, "memoryReference");
  const debugger::Scope scope{debugged(), core};
  const int64_t offset = arguments.value("instructionOffset", int64_t{0});
  const int64_t count = arguments.at("instructionCount");
  if (count < 0 || count > kMaxInstructions || offset < -kMaxInstructions ||
      offset > kMaxInstructions)
    throw InputError(fmt::format("Ask for at most {} instructions.", kMaxInstructions));

  const auto back = static_cast<uint64_t>(std::max<int64_t>(-offset, 0));
  const auto skipped = static_cast<uint64_t>(std::max<int64_t>(offset, 0));
  const auto wanted = static_cast<uint64_t>(count);
  const std::vector<uint64_t> before =
      debugger::instructions_before(*scope.image(), address & ~uint64_t{3}, back);
  uint64_t next = before.empty() ? address & ~uint64_t{3} : before[0];
  Json all = Json::array();
  for (uint64_t missing = back - before.size(); missing > 0 && all.size() < wanted; --missing)
    all.push_back(no_instruction(next - 4 * missing));
  const auto listed = list_instructions(next, skipped + wanted - all.size(), UINT64_MAX, scope);
  for (const debugger::ListedInstruction& instruction : listed | std::views::drop(skipped)) {
    const linker::SourceFrame& source = instruction.frame.source;
    all.push_back({{"address", fmt::format("{:#x}", instruction.address)},
                   {"instruction", instruction.text}});
    if (source.line == 0) continue;
    all.back()["location"] = source_json(source.file);
    all.back()["line"] = source.line - 1 + first_line_;
  }
  if (!listed.empty()) next = listed.back().address + listed.back().bytes;
  for (; all.size() < wanted; next += 4) all.push_back(no_instruction(next));
  return {{"instructions", std::move(all)}};
}

}  // namespace kiln::dap
