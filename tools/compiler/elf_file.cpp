#include "tools/compiler/elf_file.h"

#include <fmt/core.h>
#include <gelf.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cstdio>
#include <cstring>
#include <set>

#include "isa/support/arithmetic.h"
#include "isa/support/error.h"
#include "linker/elf_handle.h"

namespace kiln::compiler {
namespace {

void require_elf(bool holds) {
  if (holds) return;
  throw InputError(fmt::format(
      "cannot handle the compiler's ELF file ({}); check KILN_CLANG and KILN_LLD", elf_errmsg(-1)));
}

std::vector<Elf64_Sym> symbols_in(std::string_view table) {
  std::vector<Elf64_Sym> symbols(table.size() / sizeof(Elf64_Sym));
  table.copy(reinterpret_cast<char*>(symbols.data()), symbols.size() * sizeof(Elf64_Sym));
  return symbols;
}

}  // namespace

ElfFile::ElfFile(std::string bytes) : bytes_(std::move(bytes)) {
  const linker::ElfHandle elf = linker::open_elf(bytes_);
  size_t names = 0;
  require_elf(elf != nullptr && elf_getshdrstrndx(elf.get(), &names) == 0);
  for (Elf_Scn* next = nullptr; (next = elf_nextscn(elf.get(), next)) != nullptr;) {
    GElf_Shdr header;
    require_elf(gelf_getshdr(next, &header) != nullptr);
    const char* name = elf_strptr(elf.get(), names, header.sh_name);
    const bool in_file = header.sh_type != SHT_NOBITS && header.sh_offset <= bytes_.size();
    sections_.push_back({name != nullptr ? name : "", elf_ndxscn(next), header.sh_type,
                         header.sh_link, header.sh_info, (header.sh_flags & SHF_ALLOC) != 0,
                         header.sh_addr, in_file ? header.sh_offset : 0,
                         in_file ? header.sh_size : 0});
  }
}

std::string_view ElfFile::content(const Section& section) const {
  return std::string_view(bytes_).substr(section.offset, section.bytes);
}

const ElfFile::Section* ElfFile::find(std::string_view name) const {
  for (const Section& section : sections_) {
    if (section.name == name) return &section;
  }
  return nullptr;
}

std::string_view ElfFile::section(std::string_view name) const {
  const Section* found = find(name);
  return found != nullptr ? content(*found) : std::string_view();
}

std::string ElfFile::sections_joined(std::string_view name) const {
  std::string joined;
  for (const Section& section : sections_) {
    if (section.name == name) joined += content(section);
  }
  return joined;
}

std::string_view ElfFile::loaded_at(uint64_t address) const {
  for (const Section& section : sections_) {
    const uint64_t offset = address - section.address;
    if (section.loaded && offset < content(section).size()) return content(section).substr(offset);
  }
  return {};
}

std::map<uint64_t, uint64_t> ElfFile::functions() const {
  std::map<uint64_t, uint64_t> sizes;
  for (const Elf64_Sym& symbol : symbols_in(section(".symtab"))) {
    if (ELF64_ST_TYPE(symbol.st_info) == STT_FUNC) sizes[symbol.st_value] = symbol.st_size;
  }
  return sizes;
}

std::vector<std::string> ElfFile::undefined_symbols() const {
  const std::string_view names = section(".strtab");
  std::vector<std::string> undefined;
  for (const Elf64_Sym& symbol : symbols_in(section(".symtab"))) {
    if (symbol.st_shndx != SHN_UNDEF || symbol.st_name == 0 || symbol.st_name >= names.size())
      continue;
    undefined.emplace_back(
        names.substr(symbol.st_name, names.find('\0', symbol.st_name) - symbol.st_name));
  }
  return undefined;
}

// The changed sections move to the end, so that no segment does.
std::string ElfFile::with_contents(std::map<size_t, std::string> by_index) const {
  const std::unique_ptr<FILE, int (*)(FILE*)> file(fdopen(memfd_create("elf", MFD_CLOEXEC), "r+"),
                                                   fclose);
  require_elf(file != nullptr);
  const int descriptor = fileno(file.get());
  require_elf(write(descriptor, bytes_.data(), bytes_.size()) == std::ssize(bytes_));
  const linker::ElfHandle elf(elf_begin(descriptor, ELF_C_RDWR, nullptr), elf_end);
  require_elf(elf != nullptr);
  uint64_t end = bytes_.size();
  for (auto& [index, content] : by_index) {
    Elf_Scn* section = elf_getscn(elf.get(), index);
    Elf64_Shdr* header = elf64_getshdr(section);
    Elf_Data* data = elf_getdata(section, nullptr);
    require_elf(header != nullptr && data != nullptr);
    data->d_buf = content.data();
    header->sh_size = data->d_size = content.size();
    header->sh_offset = round_up(end, sizeof(uint64_t));
    end = header->sh_offset + header->sh_size;
    elf_flagdata(data, ELF_C_SET, ELF_F_DIRTY);
    elf_flagshdr(section, ELF_C_SET, ELF_F_DIRTY);
  }
  elf64_getehdr(elf.get())->e_shoff = round_up(end, sizeof(uint64_t));
  for (const Section& section : sections_) {
    elf_flagshdr(elf_getscn(elf.get(), section.index), ELF_C_SET, ELF_F_DIRTY);
  }
  elf_flagehdr(elf.get(), ELF_C_SET, ELF_F_DIRTY);
  elf_flagelf(elf.get(), ELF_C_SET, ELF_F_LAYOUT);
  const int64_t size = elf_update(elf.get(), ELF_C_WRITE);
  require_elf(size > 0);
  std::string changed(static_cast<size_t>(size), '\0');
  require_elf(pread(descriptor, changed.data(), changed.size(), 0) == size);
  return changed;
}

std::string ElfFile::with_section(std::string_view name, std::string content) const {
  const Section* found = find(name);
  if (found == nullptr) throw InputError("the linker dropped " + std::string(name));
  return with_contents({{found->index, std::move(content)}});
}

std::string ElfFile::with_definitions_suffixed(std::string_view suffix) const {
  // The linker keeps one section group of each name, and a group's name may be a local symbol.
  std::set<size_t> group_names;
  std::set<size_t> shared_sections;  // both kinds of core see one copy of these
  for (const Section& section : sections_) {
    if (section.type == SHT_GROUP) group_names.insert(section.info);
    if (section.name.starts_with(".gm")) shared_sections.insert(section.index);
  }
  const Section* table = find(".symtab");
  require_elf(table != nullptr && table->link - 1 < sections_.size());
  std::vector<Elf64_Sym> symbols = symbols_in(content(*table));
  std::string names(content(sections_[table->link - 1]));
  for (size_t i = 0; i < symbols.size(); ++i) {
    Elf64_Sym& symbol = symbols[i];
    const bool global = ELF64_ST_BIND(symbol.st_info) != STB_LOCAL;
    if (symbol.st_shndx == SHN_UNDEF || !(global || group_names.contains(i))) continue;
    if (shared_sections.contains(symbol.st_shndx)) {
      symbol.st_info = static_cast<unsigned char>(ELF64_ST_INFO(STB_WEAK, STT_OBJECT));
    } else {
      const std::string name = &names.at(symbol.st_name) + std::string(suffix);
      symbol.st_name = static_cast<Elf64_Word>(names.size());
      names += name + '\0';
    }
  }
  const std::string_view changed(reinterpret_cast<const char*>(symbols.data()),
                                 symbols.size() * sizeof(Elf64_Sym));
  return with_contents({{table->index, std::string(changed)}, {table->link, names}});
}

}  // namespace kiln::compiler
