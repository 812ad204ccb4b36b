#include "linker/image.h"

#include <fmt/core.h>
#include <gelf.h>

#include <algorithm>
#include <map>
#include <span>

#include "isa/support/error.h"
#include "linker/elf_handle.h"
#include "linker/info_section.h"
#include "linker/memory_map.h"

namespace kiln::linker {
namespace {

constexpr size_t kMaxSegments = 64, kMaxSections = 4096;
constexpr size_t kMaxNameBytes = size_t{256} << 20;

void require(bool holds, const char* problem) {
  if (!holds) throw InputError(problem);
}

Space space_of_section(std::string_view name) {
  if (!name.starts_with('.') || name == ".gm") return Space::local;
  return parse_name<Space>(name.substr(1)).value_or(Space::local);
}

class ImageReader {
 public:
  explicit ImageReader(Image& image) : image_(image), elf_(open_elf(image.elf)) {}

  void read() {
    GElf_Ehdr header;
    require(image_.elf.starts_with(ELFMAG), "it is not an ELF file");
    require(elf_ && gelf_getehdr(elf_.get(), &header) != nullptr,
            "its header is damaged or cut short");
    require(header.e_ident[EI_CLASS] == ELFCLASS64 && header.e_ident[EI_DATA] == ELFDATA2LSB &&
                header.e_machine == EM_AARCH64 && header.e_type == ET_EXEC,
            "it is not a little-endian AArch64 executable");
    require(header.e_phnum <= kMaxSegments && header.e_shnum <= kMaxSections,
            "it has too many segments or sections");
    (void)slice(header.e_shoff, header.e_shnum * sizeof(Elf64_Shdr));
    for (int i = 0; i < header.e_phnum; ++i) read_segment(i);
    std::ranges::sort(image_.segments, {}, &Segment::address);
    const auto overlap = [](const Segment& a, const Segment& b) {
      return a.address + a.bytes > b.address;
    };
    require(std::ranges::adjacent_find(image_.segments, overlap) == image_.segments.end(),
            "its segments overlap");
    read_sections(header);
  }

 private:
  struct SectionEntry {
    GElf_Shdr header;
    std::string_view name;
    std::map<uint64_t, bool> code_from = {};  // by the $x and $d symbols
  };

  [[nodiscard]] std::string_view slice(uint64_t offset, uint64_t bytes) const {
    const uint64_t size = image_.elf.size();
    require(offset <= size && bytes <= size - offset, "the file is cut short");
    return std::string_view(image_.elf).substr(offset, bytes);
  }

  void read_segment(int index) {
    GElf_Phdr header;
    require(gelf_getphdr(elf_.get(), index, &header) != nullptr, "the file is cut short");
    if (header.p_type != PT_LOAD || header.p_memsz == 0) return;
    const auto holds = [&](const memory_map::Window& window) {
      return window.contains(header.p_vaddr) && header.p_memsz <= window.end() - header.p_vaddr;
    };
    if (!holds(memory_map::kCode) && !holds(memory_map::kGlobals) && !holds(memory_map::kImageGm)) {
      throw InputError(fmt::format("its segment of {} bytes at {:#x} lies outside the memory map",
                                   header.p_memsz, header.p_vaddr));
    }
    require(header.p_filesz <= header.p_memsz, "a segment is smaller than its content");
    stored_bytes_ += header.p_filesz;
    require(stored_bytes_ <= image_.elf.size(), "the file is cut short");
    const auto content = std::as_bytes(std::span(slice(header.p_offset, header.p_filesz)));
    image_.segments.push_back({header.p_vaddr, header.p_memsz, {content.begin(), content.end()}});
  }

  void read_sections(const GElf_Ehdr& file) {
    for (size_t i = 0; i < file.e_shnum; ++i) {
      GElf_Shdr header;
      require(gelf_getshdr(elf_getscn(elf_.get(), i), &header) != nullptr, "a section is damaged");
      const char* name = elf_strptr(elf_.get(), file.e_shstrndx, header.sh_name);
      sections_.push_back({header, name != nullptr ? name : ""});
    }
    const auto table =
        std::ranges::find(sections_, SHT_SYMTAB, [](const auto& s) { return s.header.sh_type; });
    if (table != sections_.end()) read_symbols(static_cast<size_t>(table - sections_.begin()));
    for (SectionEntry& section : sections_) find_code(section);
    std::ranges::sort(image_.code, {}, &AddressRange::begin);
    const auto overlap = [](const AddressRange& a, const AddressRange& b) {
      return a.end > b.begin;
    };
    require(std::ranges::adjacent_find(image_.code, overlap) == image_.code.end(),
            "its code sections overlap");
    const auto info = std::ranges::find(sections_, kInfoSection, &SectionEntry::name);
    read_info(info == sections_.end() ? "" : slice(info->header.sh_offset, info->header.sh_size),
              image_);
  }

  void read_symbols(size_t table) {
    Elf_Data* data = elf_getdata(elf_getscn(elf_.get(), table), nullptr);
    require(data != nullptr, "its symbol table is damaged");
    GElf_Sym symbol;
    size_t name_bytes = 0;
    for (int i = 1; gelf_getsym(data, i, &symbol) != nullptr; ++i) {
      const char* text = elf_strptr(elf_.get(), sections_[table].header.sh_link, symbol.st_name);
      require(text != nullptr, "a symbol's name is damaged");
      const std::string_view name = text;
      require((name_bytes += name.size()) <= kMaxNameBytes, "its symbols' names exceed 256 MiB");
      const int type = GELF_ST_TYPE(symbol.st_info);
      if (name.empty() || type == STT_FILE || type == STT_SECTION || symbol.st_shndx == SHN_UNDEF)
        continue;
      SectionEntry* home =
          symbol.st_shndx < sections_.size() ? &sections_[symbol.st_shndx] : nullptr;
      const std::string_view mapping = name.substr(0, name.find('.'));
      if (mapping == "$x" || mapping == "$d") {
        if (home != nullptr) home->code_from[symbol.st_value] = mapping == "$x";
        continue;
      }
      image_.symbols.push_back({std::string(name), symbol.st_value, symbol.st_size,
                                type == STT_FUNC,
                                space_of_section(home != nullptr ? home->name : "")});
    }
  }

  void find_code(SectionEntry& section) {
    const GElf_Shdr& header = section.header;
    if ((header.sh_flags & SHF_EXECINSTR) == 0 || header.sh_size == 0) return;
    const auto holds = [&](const Segment& segment) {
      const uint64_t offset = header.sh_addr - segment.address, size = segment.content.size();
      return memory_map::kCode.contains(segment.address) && offset <= size &&
             header.sh_size <= size - offset;
    };
    require(std::ranges::any_of(image_.segments, holds),
            "a code section lies outside its code segments");
    const uint64_t end = header.sh_addr + header.sh_size;
    auto& marks = section.code_from;
    std::erase_if(
        marks, [&](const auto& mark) { return mark.first < header.sh_addr || mark.first > end; });
    marks.try_emplace(header.sh_addr, true);
    marks[end] = false;
    std::optional<uint64_t> begin;
    for (const auto& [address, is_code] : marks) {
      if (is_code == begin.has_value()) continue;
      require(address % 4 == 0, "its code is not aligned to 4 bytes");
      if (begin) image_.code.push_back({*begin, address});
      begin = is_code ? std::optional(address) : std::nullopt;
    }
  }

  Image& image_;
  ElfHandle elf_;
  std::vector<SectionEntry> sections_;
  uint64_t stored_bytes_ = 0;
};

}  // namespace

ImagePtr read_image(std::string elf, const std::string& path) {
  auto image = std::make_shared<Image>();
  image->path = path;
  image->elf = std::move(elf);
  try {
    ImageReader(*image).read();
  } catch (const InputError& error) {
    throw InputError(
        fmt::format("{} is not a usable Kiln image: {}; build it with `kiln as` or `kiln cc`", path,
                    error.what()));
  }
  return image;
}

}  // namespace kiln::linker
