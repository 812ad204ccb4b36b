#include "linker/elf_writer.h"

#include <elf.h>

#include <algorithm>
#include <cstring>

#include "isa/support/arithmetic.h"
#include "linker/dwarf_writer.h"
#include "linker/info_section.h"

namespace kiln::linker {
namespace {

constexpr uint64_t kSegmentAlignment = 16;
constexpr size_t kWrittenSegments = 5;

template <class Item>
std::string_view bytes_of_all(const std::vector<Item>& items) {
  return {reinterpret_cast<const char*>(items.data()), items.size() * sizeof(Item)};
}

uint32_t add_name(std::string& table, std::string_view name) {
  const auto offset = static_cast<uint32_t>(table.size());
  table.append(name).push_back('\0');
  return offset;
}

class ElfWriter {
 public:
  explicit ElfWriter(const isa::Program& program) : program_(program) {}

  std::string write() && {
    file_.resize(sizeof(Elf64_Ehdr) + kWrittenSegments * sizeof(Elf64_Phdr));
    for (const isa::Section& section : program_.sections) add_program_section(section);
    add_section(kInfoSection, SHT_PROGBITS, write_info(program_));
    if (!program_.lines.empty()) {
      const DebugSections debug = write_dwarf(program_);
      add_section(".debug_abbrev", SHT_PROGBITS, debug.abbreviations);
      add_section(".debug_info", SHT_PROGBITS, debug.info);
      add_section(".debug_aranges", SHT_PROGBITS, debug.ranges);
      add_section(".debug_line", SHT_PROGBITS, debug.lines);
      add_section(".debug_frame", SHT_PROGBITS, debug.frames);
    }
    add_symbols();
    const uint32_t own_name = add_name(section_names_, ".shstrtab");
    add_section("", SHT_STRTAB, std::string(section_names_)).sh_name = own_name;
    add_headers();
    return std::move(file_);
  }

 private:
  uint64_t append(std::string_view bytes) {
    file_.resize(round_up(file_.size(), kSegmentAlignment));
    file_ += bytes;
    return file_.size() - bytes.size();
  }

  Elf64_Shdr& add_section(std::string_view name, uint32_t type, std::string_view content) {
    return sections_.emplace_back(Elf64_Shdr{add_name(section_names_, name), type, 0, 0,
                                             append(content), content.size(), 0, 0, 1, 0});
  }

  void add_program_section(const isa::Section& section) {
    const size_t index = numbers_.size();
    numbers_.push_back(section.bytes == 0 ? SHN_ABS : static_cast<uint16_t>(sections_.size()));
    if (section.bytes == 0) return;
    const bool is_constant = index == isa::kText || index == isa::kRodata;
    const bool stored = is_constant || !section.content.empty();
    Elf64_Shdr& header =
        add_section(section.name, stored ? SHT_PROGBITS : SHT_NOBITS, section.content);
    if (stored) file_.resize(header.sh_offset + section.bytes);
    header.sh_addr = section.address;
    header.sh_size = section.bytes;
    header.sh_addralign = section.alignment;
    if (section.space != Space::local && section.space != Space::gm) return;
    const bool is_code = index == isa::kText;
    header.sh_flags = SHF_ALLOC | (is_code ? SHF_EXECINSTR : 0U) | (is_constant ? 0U : SHF_WRITE);
    segments_.push_back({PT_LOAD, PF_R | (is_code ? PF_X : 0U) | (is_constant ? 0U : PF_W),
                         header.sh_offset, section.address, section.address,
                         stored ? section.bytes : 0, section.bytes, kSegmentAlignment});
  }

  void add_symbols() {
    std::vector<Elf64_Sym> symbols(1);
    std::string names(1, '\0');
    uint32_t first_global = 0;
    for (const bool global : {false, true}) {
      first_global = static_cast<uint32_t>(symbols.size());
      for (const isa::ProgramSymbol& symbol : program_.symbols) {
        if (symbol.is_global != global) continue;
        const int type = symbol.is_function ? STT_FUNC : symbol.bytes > 0 ? STT_OBJECT : STT_NOTYPE;
        symbols.push_back(
            {add_name(names, symbol.name),
             static_cast<uint8_t>(ELF64_ST_INFO(global ? STB_GLOBAL : STB_LOCAL, type)),
             STV_DEFAULT, symbol.section ? numbers_[*symbol.section] : uint16_t{SHN_ABS},
             symbol.value, symbol.bytes});
      }
    }
    Elf64_Shdr& table = add_section(".symtab", SHT_SYMTAB, bytes_of_all(symbols));
    table.sh_link = static_cast<uint32_t>(sections_.size());
    table.sh_info = first_global;
    table.sh_addralign = alignof(Elf64_Sym);
    table.sh_entsize = sizeof(Elf64_Sym);
    add_section(".strtab", SHT_STRTAB, names);
  }

  void add_headers() {
    Elf64_Ehdr header{};
    std::memcpy(header.e_ident, ELFMAG, SELFMAG);
    header.e_ident[EI_CLASS] = ELFCLASS64;
    header.e_ident[EI_DATA] = ELFDATA2LSB;
    header.e_ident[EI_VERSION] = EV_CURRENT;
    header.e_type = ET_EXEC;
    header.e_machine = EM_AARCH64;
    header.e_version = EV_CURRENT;
    if (!program_.kernels.empty()) {
      header.e_entry = std::max(program_.kernels[0].aic_entry, program_.kernels[0].aiv_entry);
    }
    header.e_ehsize = sizeof header;
    header.e_phoff = segments_.empty() ? 0 : sizeof header;
    header.e_phentsize = sizeof(Elf64_Phdr);
    header.e_phnum = static_cast<uint16_t>(segments_.size());
    header.e_shoff = append(bytes_of_all(sections_));
    header.e_shentsize = sizeof(Elf64_Shdr);
    header.e_shnum = static_cast<uint16_t>(sections_.size());
    header.e_shstrndx = static_cast<uint16_t>(sections_.size() - 1);
    std::memcpy(file_.data(), &header, sizeof header);
    std::ranges::copy(bytes_of_all(segments_), file_.begin() + sizeof header);
  }

  const isa::Program& program_;
  std::string file_;
  std::string section_names_{'\0'};
  std::vector<Elf64_Shdr> sections_{Elf64_Shdr{}};
  std::vector<Elf64_Phdr> segments_;
  std::vector<uint16_t> numbers_;  // in the file, of each section of the program
};

}  // namespace

std::string write_elf(const isa::Program& program) { return ElfWriter(program).write(); }

}  // namespace kiln::linker
