#include "linker/dwarf_writer.h"

#include <dwarf.h>
#include <unistd.h>

#include <algorithm>
#include <climits>

namespace kiln::linker {
namespace {

constexpr uint64_t kVersion = 4, kAddressBytes = 8;
constexpr uint64_t kUnitCode = 1, kFunctionCode = 2;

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
      .numbers({kFunctionCode, DW_TAG_subprogram, DW_CHILDREN_no, DW_AT_name, DW_FORM_string,
                DW_AT_external, DW_FORM_flag_present, DW_AT_low_pc, DW_FORM_addr, DW_AT_high_pc,
                DW_FORM_data8, 0, 0, 0})
      .bytes;
}

std::string info(const isa::Program& program) {
  const isa::Section& text = program.sections[isa::kText];
  char folder[PATH_MAX] = "";
  Writer out;
  out.fixed(kVersion, 2).fixed(0, 4).fixed(kAddressBytes, 1).numbers({kUnitCode});
  out.text(program.files[0]).text(getcwd(folder, sizeof folder) != nullptr ? folder : ".");
  out.text("kiln as").fixed(DW_LANG_Mips_Assembler, 2);
  out.fixed(text.address, 8).fixed(text.bytes, 8).fixed(0, 4);
  for (const isa::ProgramSymbol& symbol : program.symbols) {
    if (!symbol.is_function || symbol.bytes == 0) continue;
    out.numbers({kFunctionCode}).text(symbol.name).fixed(symbol.value, 8).fixed(symbol.bytes, 8);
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
    const auto enters = [&](const isa::Kernel& kernel) {
      return kernel.aic_entry == symbol.value || kernel.aiv_entry == symbol.value;
    };
    if (!symbol.is_function || std::ranges::none_of(program.kernels, enters)) continue;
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
