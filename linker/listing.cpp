#include "linker/listing.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <functional>
#include <map>
#include <set>
#include <utility>

#include "isa/assembler/lexer.h"
#include "isa/disassembler/disassembler.h"
#include "isa/support/arithmetic.h"
#include "isa/support/text.h"
#include "linker/memory_map.h"
#include "linker/source_map.h"

namespace kiln::linker {
namespace {

std::string on_one_line(std::string text) {
  std::ranges::replace_if(text, [](char c) { return c >= 0 && c < ' '; }, '?');
  return text;
}

class Lister {
 public:
  explicit Lister(const ImagePtr& image) : image_(*image), sources_(image) {}

  std::string list() && {
    list_tiles();
    read_code();
    name_places();
    list_window(memory_map::kCode, ".text", ".rodata");
    list_window(memory_map::kGlobals, ".data", ".bss");
    list_window(memory_map::kImageGm, ".gm", "");
    list_on_chip_ranges();
    return std::move(text_);
  }

 private:
  void line(const std::string& statement) { text_ += "        " + statement + "\n"; }

  std::string fresh_name(std::string name) {
    std::ranges::replace_if(name, std::not_fn(isa::is_name_character), '_');
    if (!isa::is_symbol_name(name)) name.insert(0, "_");
    return names_.insert(name).second ? name
                                      : fresh_name(fmt::format("{}.{}", name, names_.size()));
  }

  void list_tiles() {
    for (isa::Tile& t : tiles_) {
      t.name = fresh_name(t.name);
      const bool whole = t.valid_rows == t.rows && t.valid_cols == t.cols;
      line(fmt::format(
          ".tile {}, {}, {}, {}x{}{}{}{}, at={:#x}", t.name, name_of(t.space), name_of(t.type),
          t.rows, t.cols,
          t.layout == Layout::none ? "" : fmt::format(", layout={}", name_of(t.layout)),
          t.count == 1 ? "" : fmt::format(", buffers={}", t.count),
          whole ? "" : fmt::format(", valid={}x{}", t.valid_rows, t.valid_cols), t.address));
    }
  }

  void read_code() {
    const isa::Disassembler disassembler(tiles_);
    for (const AddressRange& range : image_.code) {
      const std::vector<uint32_t> words = words_of(image_, range);
      for (size_t i = 0; i < words.size();) {
        const uint64_t pc = range.begin + 4 * i;
        i += (code_[pc] = disassembler.read(std::span(words).subspan(i), pc)).words;
      }
    }
  }

  // Whether the listing will have a line that starts at this address.
  [[nodiscard]] bool can_label(uint64_t address) const {
    const auto after = code_.upper_bound(address);
    if (after != code_.begin()) {
      const auto& [pc, instruction] = *std::prev(after);
      if (address < pc + 4 * instruction.words) return address == pc;
    }
    return std::ranges::any_of(image_.segments,
                               [&](const Segment& s) { return address - s.address < s.bytes; });
  }

  void name_places() {
    for (const isa::Kernel& kernel : image_.kernels) {
      const uint64_t entry = kernel.aic_entry != 0 ? kernel.aic_entry : kernel.aiv_entry;
      const std::string name = fresh_name(kernel.name);
      std::string text = "\n        .kernel " + name;
      if (kernel.kind != KernelKind::unspecified) {
        text += fmt::format(", {}", name_of(kernel.kind));
        if (!kernel.signature.empty()) text += on_one_line(", " + spell(kernel.signature, ", "));
        if (kernel.aiv_entry != 0 && kernel.aiv_entry != entry)
          text += fmt::format(", aiv={:#x}", kernel.aiv_entry);
        if (kernel.aivs_per_block == 1) text += ", aivs=1";
      }
      headings_[entry] += text + "\n";
      labels_.try_emplace(entry, name);
    }
    for (const Symbol& symbol : image_.symbols) {
      const bool is_constant = symbol.bytes == 0 && !code_.contains(symbol.address);
      if (symbol.space != Space::local || is_constant || names_.contains(symbol.name)) continue;
      add_label(symbol.address, symbol.name);
    }
    for (const auto& [pc, instruction] : code_) {
      if (!instruction.target || labels_.contains(*instruction.target)) continue;
      add_label(*instruction.target, fmt::format(".L{:x}", *instruction.target));
    }
  }

  void add_label(uint64_t address, const std::string& wanted) {
    if (!can_label(address)) return;
    const std::string name = fresh_name(wanted);
    labels_.try_emplace(address, name);
    headings_[address] += name + ":\n";
  }

  // The last segment gets the second section if an alignment can put it at its address.
  void list_window(memory_map::Window window, const std::string& first, const std::string& second) {
    std::vector<const Segment*> segments;
    for (const Segment& segment : image_.segments) {
      if (window.contains(segment.address)) segments.push_back(&segment);
    }
    uint64_t at = window.base;
    for (const Segment* segment : segments) {
      const uint64_t alignment = std::min<uint64_t>(segment->address & -segment->address, 1 << 16);
      const bool suits =
          second == ".bss" ? segment->content.empty()
                           : !second.empty() && code_.lower_bound(segment->address) == code_.end();
      if (suits && segment == segments.back() && alignment >= 16 &&
          round_up(at, alignment) == segment->address) {
        text_ += fmt::format("\n        {}\n        .balign {}\n", second, alignment);
      } else {
        if (segment == segments[0]) text_ += fmt::format("\n        {}\n", first);
        if (segment->address > at) line(fmt::format(".space {}", segment->address - at));
      }
      for (at = segment->address; at < segment->address + segment->bytes;) {
        if (const auto heading = headings_.find(at); heading != headings_.end())
          text_ += heading->second;
        at += code_.contains(at) ? list_instruction(*segment, at) : list_data(*segment, at);
      }
    }
  }

  uint64_t list_instruction(const Segment& segment, uint64_t pc) {
    const isa::Disassembly& instruction = code_.at(pc);
    const auto label = instruction.target ? labels_.find(*instruction.target) : labels_.end();
    std::string text =
        label != labels_.end() ? instruction.with_target(label->second) : instruction.text;
    std::string note;
    if (!instruction.reassembles) {
      note = " " + std::exchange(text, ".inst");
      for (size_t i = 0; i < instruction.words; ++i) {
        uint32_t word = 0;
        std::memcpy(&word, &segment.content[pc - segment.address + 4 * i], 4);
        text += fmt::format("{} {:#010x}", i > 0 ? "," : "", word);
      }
    }
    if (const auto& frames = sources_.frames(pc); !frames.empty()) {
      const std::string& file = frames[0].file;
      note = fmt::format(" {}:{}{}", on_one_line(file.substr(file.rfind('/') + 1)), frames[0].line,
                         note);
    }
    line(fmt::format("{:<47} // {:x}{}", text, pc, note));
    return 4 * instruction.words;
  }

  uint64_t list_data(const Segment& segment, uint64_t address) {
    uint64_t end = segment.address + segment.bytes;
    if (const auto next = code_.upper_bound(address); next != code_.end())
      end = std::min(end, next->first);
    if (const auto next = headings_.upper_bound(address); next != headings_.end())
      end = std::min(end, next->first);
    const std::string_view all(reinterpret_cast<const char*>(segment.content.data()),
                               segment.content.size());
    const std::string_view bytes =
        all.substr(std::min<uint64_t>(address - segment.address, all.size()), end - address);
    const uint64_t zeros = std::min<uint64_t>(bytes.find_first_not_of('\0'), end - address);
    if (zeros >= 16 || zeros == end - address) {
      line(fmt::format(".space {}", zeros));
      return zeros;
    }
    const auto is_text = [](char c) { return (c >= ' ' && c < '\x7f') || c == '\n'; };
    const std::string_view start = bytes.substr(0, 256);
    const auto length =
        static_cast<size_t>(std::ranges::find_if_not(start, is_text) - start.begin());
    const bool is_string = length >= 4 && length < bytes.size() && bytes[length] == '\0';
    std::string text;
    for (const char c : bytes.substr(0, is_string ? length : 12)) {
      if (!is_string) {
        text += fmt::format("{}{:#04x}", text.empty() ? "" : ", ", static_cast<unsigned char>(c));
      } else {
        text += c == '\n' ? "\\n" : std::string(c == '"' || c == '\\' ? "\\" : "") + c;
      }
    }
    line(is_string ? ".asciz \"" + text + "\"" : ".byte " + text);
    return is_string ? length + 1 : std::min<size_t>(bytes.size(), 12);
  }

  void list_on_chip_ranges() {
    Space space = Space::gm;
    for (size_t i = 0; i < image_.ranges.size(); ++i) {
      const isa::NamedRange& range = image_.ranges[i];
      if (range.space == Space::gm) continue;
      if (std::exchange(space, range.space) != range.space)
        text_ += fmt::format("\n        .{}\n", name_of(space));
      const std::string name = fresh_name(range.name);
      text_ += fmt::format("        .org {:#x}\n{}:\n", range.address, name);
      line(fmt::format(".size {}, {}", name, range.bytes));
      if (i + 1 == image_.ranges.size() || image_.ranges[i + 1].space != space) {
        line(fmt::format(".space {}", range.bytes));
      }
    }
  }

  const Image& image_;
  SourceMap sources_;
  std::vector<isa::Tile> tiles_ = image_.tiles;
  std::map<uint64_t, isa::Disassembly> code_;
  std::map<uint64_t, std::string> labels_;
  std::map<uint64_t, std::string> headings_;  // the lines that define them
  std::set<std::string> names_;
  std::string text_;
};

}  // namespace

std::vector<uint32_t> words_of(const Image& image, const AddressRange& range) {
  std::vector<uint32_t> words((range.end - range.begin) / 4);
  for (const Segment& segment : image.segments) {
    if (range.begin - segment.address >= segment.content.size()) continue;
    std::memcpy(words.data(), &segment.content[range.begin - segment.address], 4 * words.size());
  }
  return words;
}

std::string disassemble_image(const ImagePtr& image) { return Lister(image).list(); }

}  // namespace kiln::linker
