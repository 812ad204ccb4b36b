#include "tools/compiler/elf_file.h"

#include <elf.h>

#include <cstring>
#include <set>

#include "isa/support/arithmetic.h"
#include "isa/support/error.h"

namespace kiln::compiler {
namespace {

std::string_view part(std::string_view bytes, uint64_t offset, uint64_t size) {
  if (offset > bytes.size() || size > bytes.size() - offset) {
    throw InputError("the compiler wrote a malformed ELF file; check KILN_CLANG and KILN_LLD");
  }
  return bytes.substr(offset, size);
}

template <class T>
T read(std::string_view bytes, uint64_t offset) {
  T value;
  part(bytes, offset, sizeof value).copy(reinterpret_cast<char*>(&value), sizeof value);
  return value;
}

uint64_t header_offset(std::string_view elf, size_t section) {
  return read<Elf64_Ehdr>(elf, 0).e_shoff + section * sizeof(Elf64_Shdr);
}

Elf64_Shdr header(std::string_view elf, size_t section) {
  return read<Elf64_Shdr>(elf, header_offset(elf, section));
}

size_t section_count(std::string_view elf) {
  const size_t count = read<Elf64_Ehdr>(elf, 0).e_shnum;
  return count != 0 ? count : header(elf, 0).sh_size;
}

std::string_view string_at(std::string_view table, uint64_t offset) {
  const std::string_view rest = part(table, offset, table.size() - std::min(offset, table.size()));
  return rest.substr(0, rest.find('\0'));
}

}  // namespace

std::string_view ElfFile::content(size_t section) const {
  const Elf64_Shdr found = header(bytes_, section);
  if (section == 0 || found.sh_type == SHT_NOBITS) return {};
  return part(bytes_, found.sh_offset, found.sh_size);
}

size_t ElfFile::find_section(std::string_view name) const {
  const std::string_view names = content(read<Elf64_Ehdr>(bytes_, 0).e_shstrndx);
  for (size_t i = 1; i < section_count(bytes_); ++i) {
    if (string_at(names, header(bytes_, i).sh_name) == name) return i;
  }
  return 0;
}

std::string_view ElfFile::section(std::string_view name) const {
  return content(find_section(name));
}

std::string_view ElfFile::loaded_at(uint64_t address) const {
  for (size_t i = 1; i < section_count(bytes_); ++i) {
    const Elf64_Shdr found = header(bytes_, i);
    if ((found.sh_flags & SHF_ALLOC) != 0 && address - found.sh_addr < content(i).size()) {
      return content(i).substr(address - found.sh_addr);
    }
  }
  return {};
}

std::map<uint64_t, uint64_t> ElfFile::functions() const {
  std::map<uint64_t, uint64_t> sizes;
  const std::string_view symbols = section(".symtab");
  for (size_t at = 0; at < symbols.size(); at += sizeof(Elf64_Sym)) {
    const auto symbol = read<Elf64_Sym>(symbols, at);
    if (ELF64_ST_TYPE(symbol.st_info) == STT_FUNC) sizes[symbol.st_value] = symbol.st_size;
  }
  return sizes;
}

void ElfFile::set_content(size_t section, std::string_view content) {
  Elf64_Shdr changed = header(bytes_, section);
  changed.sh_offset = round_up(bytes_.size(), sizeof(uint64_t));
  changed.sh_size = content.size();
  std::memcpy(&bytes_[header_offset(bytes_, section)], &changed, sizeof changed);
  bytes_.resize(changed.sh_offset);
  bytes_ += content;
}

void ElfFile::replace_section(std::string_view name, std::string_view content) {
  const size_t section = find_section(name);
  if (section == 0) throw InputError("the linker dropped " + std::string(name));
  set_content(section, content);
}

void ElfFile::suffix_definitions(std::string_view suffix) {
  // The linker keeps one section group of each name, and a group's name may be a local symbol.
  std::set<size_t> group_names;
  for (size_t i = 1; i < section_count(bytes_); ++i) {
    const Elf64_Shdr found = header(bytes_, i);
    if (found.sh_type == SHT_GROUP) group_names.insert(found.sh_info * sizeof(Elf64_Sym));
  }
  const size_t table = find_section(".symtab");
  const size_t strings = header(bytes_, table).sh_link;
  const size_t gm = find_section(".gm");
  std::string symbols(content(table));
  std::string names(content(strings));
  for (size_t at = 0; at < symbols.size(); at += sizeof(Elf64_Sym)) {
    auto symbol = read<Elf64_Sym>(symbols, at);
    const bool global = ELF64_ST_BIND(symbol.st_info) != STB_LOCAL;
    if (symbol.st_shndx == SHN_UNDEF || !(global || group_names.contains(at))) continue;
    if (symbol.st_shndx == gm) {  // both kinds of core share these
      symbol.st_info = static_cast<unsigned char>(ELF64_ST_INFO(STB_WEAK, STT_OBJECT));
    } else {
      const std::string name = std::string(string_at(names, symbol.st_name)) + std::string(suffix);
      symbol.st_name = static_cast<Elf64_Word>(names.size());
      names += name + '\0';
    }
    std::memcpy(&symbols[at], &symbol, sizeof symbol);
  }
  set_content(table, symbols);
  set_content(strings, names);
}

}  // namespace kiln::compiler
