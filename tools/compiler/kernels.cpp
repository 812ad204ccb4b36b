#include "tools/compiler/kernels.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <set>
#include <utility>

#include "isa/a64/instruction.h"
#include "isa/support/arithmetic.h"
#include "isa/support/text.h"
#include "isa/table/encoding.h"
#include "isa/table/program_info.h"
#include "isa/table/system.names.h"
#include "tools/compiler/pretty_name.h"

namespace kiln::compiler {
namespace {

// kiln::KernelRecord of firmware/include/kiln/entry.h.
struct Record {
  uint64_t entry;
  uint64_t name;
  uint64_t pretty_name;
  uint64_t parameter_names;
  uint64_t parameters;
  uint8_t parameter_count;
  uint8_t kind;
  uint8_t aivs;
  uint8_t for_aic;
};

// kiln::ParameterRecord
struct ParameterRecord {
  uint8_t kind;
  uint8_t type;
  uint16_t bytes;
};

std::string_view string_at(const ElfFile& image, uint64_t address) {
  const std::string_view rest = image.loaded_at(address);
  return rest.substr(0, rest.find('\0'));
}

// A pack has one name for all its parameters.
isa::Signature signature_of(const ElfFile& image, const Record& record) {
  using Kind = isa::Parameter::Kind;
  const auto names = split(trim(string_at(image, record.parameter_names)), ' ');
  std::vector<ParameterRecord> found(names.empty() ? 0 : record.parameter_count);
  image.loaded_at(record.parameters)
      .copy(reinterpret_cast<char*>(found.data()), found.size() * sizeof(ParameterRecord));
  isa::Signature signature;
  for (const ParameterRecord& parameter : found) {
    const auto kind = static_cast<Kind>(parameter.kind);
    if (kind > Kind::boolean || parameter.type >= kTypeCount ||
        (kind == Kind::scalar && parameter.type == 0))
      return {};
    signature.push_back({std::string(names[std::min(signature.size(), names.size() - 1)]), kind,
                         static_cast<Type>(parameter.type), parameter.bytes});
  }
  return signature;
}

std::string signature_fields(const isa::Signature& signature) {
  if (signature.empty()) return "";
  std::string sizes;
  for (const isa::Parameter& parameter : signature) {
    if (parameter.kind != isa::Parameter::Kind::structure) continue;
    sizes += fmt::format("{}{}", sizes.empty() ? " struct_bytes=" : ",", parameter.struct_bytes);
  }
  return " signature=" + spell(signature, ",") + sizes;
}

// "void add(T *) [T = float, N = 64]" gives "add<float,64>".
std::string short_name(std::string_view name, std::string_view pretty) {
  std::string text(name);
  char separator = '<';
  const PrettyName parsed = parse_pretty_name(pretty);
  for (const std::string_view piece : split(parsed.arguments, ',')) {
    text += fmt::format("{}{}", std::exchange(separator, ','), trim(piece));
  }
  std::ranges::replace(text, ' ', '_');
  return parsed.arguments.empty() ? text : text + '>';
}

// What the instructions that an entry can reach ask for.
struct Needs {
  bool multiplies = false;
  bool cube_buffers = false;
  bool ub = false;
  bool signals = false;
  bool signals_other_kind = false;

  void add(const isa::Op& op) {
    if (op.level == isa::Level::marker) return;
    multiplies |= op.pipe == Pipe::m;
    signals |= op.has(isa::Trait::sets_across_cores);
    ub |= op.pipe == Pipe::v;
    for (const isa::Operand& operand : op.operands) {
      if (operand.kind != isa::OperandKind::address) continue;
      ub |= operand.space == Space::ub;
      cube_buffers |= operand.space >= Space::l1 && operand.space <= Space::l0b_scale;
    }
  }
};

// Mode 0, which is SyncAll's, stays among the cores of one kind.
bool signals_other_kind(std::string_view code) {
  std::array<uint32_t, 8> words{};
  const size_t bytes = code.copy(reinterpret_cast<char*>(words.data()), sizeof words);
  const isa::Decoded set = isa::decode(std::span(words).first(bytes / sizeof(uint32_t)));
  return !set.error.empty() || set.instruction.constant(arg::mode) != 0;
}

Needs needs_of(const ElfFile& image, uint64_t entry) {
  const auto sizes = image.functions();
  Needs needs;
  std::set<uint64_t> seen{entry};
  for (std::vector<uint64_t> pending{entry}; !pending.empty();) {
    const auto function = sizes.find(pending.back());
    pending.pop_back();
    if (function == sizes.end()) continue;
    const std::string_view code = image.loaded_at(function->first).substr(0, function->second);
    for (size_t at = 0; at + 4 <= code.size(); at += 4) {
      uint32_t word = 0;
      std::memcpy(&word, &code[at], sizeof word);
      const isa::a64::Instruction scalar = isa::a64::decode(word);
      if (scalar.is_between(isa::a64::Opcode::b, isa::a64::Opcode::bl)) {
        const uint64_t target = scalar.target(function->first + at);
        if (seen.insert(target).second) pending.push_back(target);
      } else if (isa::is_npu_word(word) && !isa::is_operand_word(word)) {
        const auto opcode = static_cast<uint16_t>(isa::payload_of(word) >> 16);
        const isa::Op* op = isa::find_op(opcode);
        if (op == nullptr) continue;
        needs.add(*op);
        if (op->has(isa::Trait::sets_across_cores))
          needs.signals_other_kind |= signals_other_kind(code.substr(at));
      }
    }
  }
  return needs;
}

// A copy between tensors whose positions are known only at run time has code for every path, so
// a Cube buffer alone is weak evidence.
KernelKind infer_kind(const ElfFile& image, const isa::Kernel& kernel) {
  if (kernel.aic_entry == 0) return KernelKind::aiv;
  if (kernel.aiv_entry == 0) return KernelKind::aic;
  const Needs aic = needs_of(image, kernel.aic_entry);
  const Needs aiv = needs_of(image, kernel.aiv_entry);
  if (!aic.multiplies && !aic.cube_buffers) return KernelKind::aiv;
  if (aic.multiplies && aic.signals) return KernelKind::mix;
  if (!aiv.ub) return KernelKind::aic;
  return aic.multiplies || aic.signals_other_kind ? KernelKind::mix : KernelKind::aiv;
}

}  // namespace

std::string describe_kernels(const ElfFile& image, KernelKind fallback, const KnownKinds& known) {
  std::vector<std::pair<std::string, isa::Kernel>> kernels;
  std::map<std::string, unsigned> uses;
  const std::string_view records = image.section(".kiln.kernels");
  for (size_t at = 0; at + sizeof(Record) <= records.size(); at += sizeof(Record)) {
    Record record{};
    std::memcpy(&record, &records[at], sizeof record);
    const std::string pretty = as_the_host_spells(string_at(image, record.pretty_name));
    auto same = std::ranges::find(kernels, pretty, [](const auto& entry) { return entry.first; });
    if (same == kernels.end()) {
      std::string name = short_name(string_at(image, record.name), pretty);
      if (const unsigned use = ++uses[name]; use > 1) name += fmt::format("#{}", use);
      const auto kind = static_cast<KernelKind>(record.kind & 3);
      same = kernels.insert(same,
                            {pretty, {name, kind, 0, 0, record.aivs, signature_of(image, record)}});
    }
    (record.for_aic != 0 ? same->second.aic_entry : same->second.aiv_entry) = record.entry;
  }
  std::string text = "kiln 1\nlanguage cpp\n";
  for (auto& [pretty, kernel] : kernels) {
    if (kernel.kind == KernelKind::unspecified) kernel.kind = fallback;
    if (kernel.kind == KernelKind::unspecified) {
      kernel.kind = known.contains(pretty) ? known.at(pretty) : infer_kind(image, kernel);
    }
    text += fmt::format("kernel {} kind={}", kernel.name, name_of(kernel.kind));
    if (kernel.aic_entry != 0) text += fmt::format(" aic={}", kernel.aic_entry);
    if (kernel.aiv_entry != 0) text += fmt::format(" aiv={}", kernel.aiv_entry);
    text += fmt::format(" aivs={}{}\nsource {} {}\n", kernel.aivs_per_block,
                        signature_fields(kernel.signature), kernel.name, pretty);
  }
  return text;
}

}  // namespace kiln::compiler
