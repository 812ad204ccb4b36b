#include "linker/dwarf_writer.h"

#include <dwarf.h>
#include <unistd.h>

#include <algorithm>
#include <climits>
#include <map>
#include <ranges>

namespace kiln::linker {
namespace {

constexpr uint64_t kVersion = 4, kAddressBytes = 8;
constexpr uint64_t kUnitCode = 1, kFunctionCode = 2, kBlockCode = 3, kVariableCode = 4;
constexpr uint64_t kParameterCode = 5, kNumberCode = 6, kPointerCode = 7;
constexpr uint64_t kLengthBytes = 4, kFirstVectorRegister = 64;

using isa::RegisterName;

struct Writer {
  std::string bytes;

  Writer& fixed(uint64_t value, unsigned count) {
    for (unsigned i = 0; i < count; ++i) bytes += static_cast<char>(value >> (8 * i));
    return *this;
  }
  Writer& text(const std::string& value) {
    bytes += value + '\0';
    return *this;
  }
  Writer& numbers(std::initializer_list<uint64_t> values) {
    for (uint64_t value : values) {
      for (; value >= 0x80; value >>= 7) fixed(value | 0x80, 1);
      fixed(value, 1);
    }
    return *this;
  }
  Writer& signed_number(int64_t value) {
    for (; value < -64 || value > 63; value >>= 7) fixed(static_cast<uint64_t>(value) | 0x80, 1);
    return fixed(static_cast<uint64_t>(value) & 0x7f, 1);
  }
  [[nodiscard]] std::string with_length() const {
    return Writer().fixed(bytes.size(), 4).bytes + bytes;
  }
};

std::string abbreviations() {
  return Writer()
      .numbers({kUnitCode, DW_TAG_compile_unit, DW_CHILDREN_yes, DW_AT_name, DW_FORM_string,
                DW_AT_comp_dir, DW_FORM_string, DW_AT_producer, DW_FORM_string, DW_AT_language,
                DW_FORM_data2, DW_AT_low_pc, DW_FORM_addr, DW_AT_high_pc, DW_FORM_data8,
                DW_AT_stmt_list, DW_FORM_sec_offset, 0, 0})
      .numbers({kFunctionCode, DW_TAG_subprogram, DW_CHILDREN_yes, DW_AT_name, DW_FORM_string,
                DW_AT_external, DW_FORM_flag_present, DW_AT_low_pc, DW_FORM_addr, DW_AT_high_pc,
                DW_FORM_data8, 0, 0})
      .numbers({kBlockCode, DW_TAG_lexical_block, DW_CHILDREN_yes, DW_AT_low_pc, DW_FORM_addr,
                DW_AT_high_pc, DW_FORM_data8, 0, 0})
      .numbers({kVariableCode, DW_TAG_variable, DW_CHILDREN_no, DW_AT_name, DW_FORM_string,
                DW_AT_type, DW_FORM_ref4, DW_AT_location, DW_FORM_exprloc, 0, 0})
      .numbers({kParameterCode, DW_TAG_formal_parameter, DW_CHILDREN_no, DW_AT_name, DW_FORM_string,
                DW_AT_type, DW_FORM_ref4, DW_AT_location, DW_FORM_exprloc, 0, 0})
      .numbers({kNumberCode, DW_TAG_base_type, DW_CHILDREN_no, DW_AT_name, DW_FORM_string,
                DW_AT_encoding, DW_FORM_data1, DW_AT_byte_size, DW_FORM_data1, 0, 0})
      .numbers({kPointerCode, DW_TAG_pointer_type, DW_CHILDREN_no, 0, 0, 0})
      .bytes;
}

// Register names are variables, so that every debugger knows them.
class VariableWriter {
 public:
  // Writes their types.
  VariableWriter(Writer& out, const std::vector<RegisterName>& names) : out_(out) {
    for (const RegisterName& name : names) {
      const bool is_zero_register =
          name.target.is_general() && name.target.number == 31 && !name.target.is_sp;
      if (is_zero_register || name.begin == name.end) continue;
      names_.push_back(&name);
      if (types_.try_emplace({name.holds, name.bytes}, kLengthBytes + out.bytes.size()).second)
        write_type(name);
    }
  }

  // Functions must come in the order of their addresses. Each stretch in which the names stay the
  // same is a block.
  void write_function(uint64_t begin, uint64_t end, bool is_kernel) {
    move_to(begin);
    for (const RegisterName* name : live_) {
      if (is_kernel && name->is_parameter) write_variable(*name, kParameterCode);
    }
    for (uint64_t at = begin; at < end;) {
      const uint64_t until = std::min(end, move_to(at));
      out_.numbers({kBlockCode}).fixed(at, 8).fixed(until - at, 8);
      for (const RegisterName* name : live_ | std::views::reverse | std::views::take(kMaxNames)) {
        if (!name->is_parameter) write_variable(*name, kVariableCode);
      }
      out_.fixed(0, 1);
      at = until;
    }
  }

 private:
  // In one block, so that the section grows no faster than the source.
  static constexpr int kMaxNames = 256;

  // Gives the next address at which the names change.
  uint64_t move_to(uint64_t address) {
    for (; next_ < names_.size() && names_[next_]->begin <= address; ++next_)
      live_.push_back(names_[next_]);
    std::erase_if(live_, [&](const RegisterName* name) { return name->end <= address; });
    uint64_t change = next_ < names_.size() ? names_[next_]->begin : UINT64_MAX;
    for (const RegisterName* name : live_) change = std::min(change, name->end);
    return change;
  }

  void write_type(const RegisterName& name) {
    if (name.holds == RegisterName::Holds::address) {
      out_.numbers({kPointerCode});
      return;
    }
    constexpr uint64_t kEncodings[] = {DW_ATE_signed, DW_ATE_unsigned, DW_ATE_float};
    const size_t kind = index_of(name.holds);
    out_.numbers({kNumberCode}).text("iuf"[kind] + std::to_string(8 * name.bytes));
    out_.fixed(kEncodings[kind], 1).fixed(name.bytes, 1);
  }

  void write_variable(const RegisterName& name, uint64_t code) {
    const uint64_t first = name.target.is_general() ? 0 : kFirstVectorRegister;
    out_.numbers({code}).text(name.name).fixed(types_.at({name.holds, name.bytes}), 4);
    out_.fixed(2, 1).fixed(DW_OP_regx, 1).fixed(first + name.target.number, 1);
  }

  Writer& out_;
  std::vector<const RegisterName*> names_;
  std::map<std::pair<RegisterName::Holds, unsigned>, uint64_t> types_;  // their offsets
  std::vector<const RegisterName*> live_;
  size_t next_ = 0;
};

std::vector<const isa::ProgramSymbol*> functions_of(const isa::Program& program) {
  std::vector<const isa::ProgramSymbol*> functions;
  for (const isa::ProgramSymbol& symbol : program.symbols) {
    if (symbol.is_function && symbol.bytes > 0) functions.push_back(&symbol);
  }
  std::ranges::stable_sort(functions, {}, &isa::ProgramSymbol::value);
  return functions;
}

bool is_entry(const isa::Program& program, const isa::ProgramSymbol& symbol) {
  return std::ranges::any_of(program.kernels, [&](const isa::Kernel& kernel) {
    return kernel.aic_entry == symbol.value || kernel.aiv_entry == symbol.value;
  });
}

std::string info(const isa::Program& program) {
  const isa::Section& text = program.sections[isa::kText];
  char folder[PATH_MAX] = "";
  Writer out;
  out.fixed(kVersion, 2).fixed(0, 4).fixed(kAddressBytes, 1).numbers({kUnitCode});
  out.text(program.files[0]).text(getcwd(folder, sizeof folder) != nullptr ? folder : ".");
  out.text("kiln as").fixed(DW_LANG_Mips_Assembler, 2);
  out.fixed(text.address, 8).fixed(text.bytes, 8).fixed(0, 4);
  VariableWriter variables(out, program.register_names);
  for (const isa::ProgramSymbol* symbol : functions_of(program)) {
    out.numbers({kFunctionCode}).text(symbol->name).fixed(symbol->value, 8).fixed(symbol->bytes, 8);
    variables.write_function(symbol->value, symbol->value + symbol->bytes,
                             is_entry(program, *symbol));
    out.fixed(0, 1);
  }
  return out.fixed(0, 1).with_length();
}

std::string address_ranges(const isa::Section& text) {
  Writer out;
  out.fixed(2, 2).fixed(0, 4).fixed(kAddressBytes, 2).fixed(0, 4);
  return out.fixed(text.address, 8).fixed(text.bytes, 8).fixed(0, 8).fixed(0, 8).with_length();
}

std::string line_table(const isa::Program& program) {
  Writer header;
  // Instruction length, operations, is_stmt, line base and range, and the standard opcodes.
  header.numbers({1, 1, 1, 0, 1, 13, 0, 1, 1, 1, 1, 0, 0, 0, 1, 0, 0, 1}).fixed(0, 1);
  for (const std::string& file : program.files) header.text(file.empty() ? "-" : file).fixed(0, 3);
  header.fixed(0, 1);

  const isa::Section& text = program.sections[isa::kText];
  Writer out;
  out.fixed(kVersion, 2).bytes += header.with_length();
  out.numbers({0, 1 + kAddressBytes, DW_LNE_set_address}).fixed(text.address, 8);
  isa::CodeLine last{text.address, {0, 1}};
  for (const isa::CodeLine& row : program.lines) {
    if (&row != program.lines.data() && row.position == last.position) continue;
    if (row.position.file != last.position.file)
      out.numbers({DW_LNS_set_file, row.position.file + 1});
    out.numbers({DW_LNS_advance_pc, row.address - last.address, DW_LNS_advance_line});
    out.signed_number(int64_t{row.position.line} - last.position.line).numbers({DW_LNS_copy});
    last = row;
  }
  out.numbers({DW_LNS_advance_pc, text.address + text.bytes - last.address});
  return out.numbers({0, 1, DW_LNE_end_sequence}).with_length();
}

// Says only that a kernel has no caller, which ends gdb's backtrace there.
std::string frames(const isa::Program& program) {
  constexpr uint64_t kLinkRegister = 30, kStackPointer = 31;
  Writer common;
  common.fixed(DW_CIE_ID_32, 4).fixed(1, 1).text("").numbers({4}).signed_number(-8);
  common.numbers(
      {kLinkRegister, DW_CFA_def_cfa, kStackPointer, 0, DW_CFA_undefined, kLinkRegister});
  std::string bytes = common.fixed(DW_CFA_nop, 6).with_length();
  for (const isa::ProgramSymbol& symbol : program.symbols) {
    if (!symbol.is_function || !is_entry(program, symbol)) continue;
    bytes += Writer().fixed(0, 4).fixed(symbol.value, 8).fixed(symbol.bytes, 8).with_length();
  }
  return bytes;
}

}  // namespace

DebugSections write_dwarf(const isa::Program& program) {
  return {abbreviations(), info(program), address_ranges(program.sections[isa::kText]),
          line_table(program), frames(program)};
}

}  // namespace kiln::linker
