// Targets: assembly source, instruction words, and images.
#include <algorithm>
#include <cstring>
#include <filesystem>

#include "isa/autosync/auto_sync.h"
#include "isa/support/error.h"
#include "isa/support/text.h"
#include "isa/table/encoding.h"
#include "linker/build.h"
#include "linker/listing.h"
#include "linker/source_map.h"
#include "tests/fuzz/target.h"

namespace kiln::fuzz {
namespace {

constexpr size_t kMaxSourceBytes = 1600;
constexpr const char* kPath = "firmware/fuzzed.s";

// What the shipped kernels do not show.
constexpr const char* kDirectives = R"(
        .equ  TM, 17
        .tile a, l1, f16, TM x 33, buffers=2
        .tile c, l0c, f32, 20x20, valid=3x4
        .tile fixed, ub, u8, 1x100, at=96
n       .req  x1
        .macro say text, n=0, rest:vararg
        print "\text %d\n", \n
l\@\():
        .exitm
        .endm
        .kernel both, mix, out:ptr, n:u64, aiv=vector_side
        mov   x2, a[1]
        ldr   x3, =0x1122334455667788
        say   "hello", n
1:      subs  n.w, n.w, #(1 << 2) % 3 | 'a' / ~-2
        b.ne  1b
vector_side:
        .irp  r, x4, x5
        ldr   \r, [x0, x1, lsl #3]
        .endr
        .rept 2; fmov s0, #1.5; .endr
        .if TM > 3 && !0; .balign 16; .elseif 1; .error "no"; .else; .endif
        ret
        .ltorg
        .ub
scratch: .space 64
        .data
count:  .word 7, count - .
        .asciz "\x41\101\n"
        .fill 3, 2, 1
        .bss
zeros:  .space 100
        .gm
shared: .float 1.5
)";

linker::AssemblyOptions options_for(const std::string& chip) {
  static const std::vector<std::string> folders = [] {
    std::vector<std::string> found;
    for (const auto& entry : std::filesystem::directory_iterator("firmware")) {
      found.push_back(entry.path());
    }
    std::ranges::sort(found);
    return found;
  }();
  return {.include_dirs = folders, .chip = chip};
}

std::string assemble(const std::string& source) {
  return linker::assemble_and_link(source, kPath, options_for("220x"));
}

Inputs sources() {
  Inputs all = files_under("firmware", ".s");
  all.emplace_back(kDirectives);
  return all;
}

// A large kernel, or a stub that includes one, takes a hundred times as long.
Inputs small_sources() {
  Inputs all = sources();
  std::erase_if(all, [](const std::string& source) {
    return source.size() > kMaxSourceBytes || source.find(".kernel") == std::string::npos;
  });
  return all;
}

// The length of the input chooses the chip, and whether auto-sync has a turn.
void run_assembler(const std::string& input) {
  const std::string source = normalise_text(input);
  if (source.find("\"/") != std::string::npos) return;  // stays inside the source tree
  std::string elf;
  isa::AutoSync job{.reorder = input.size() % 8 >= 6};
  try {
    elf = linker::assemble_and_link(source, kPath, options_for(chip_of(input.size())),
                                    input.size() % 8 >= 4 ? &job : nullptr);
  } catch (const InputError& error) {
    require(std::string_view(error.what()).starts_with("firmware/"), "an error gives its place");
    throw;
  }
  try {
    linker::read_image(elf, kPath);
  } catch (const InputError& error) {
    require(false, std::string("what assembles also loads, but: ") + error.what());
  }
}

std::string bytes_of_words(const std::vector<uint32_t>& words) {
  return {reinterpret_cast<const char*>(words.data()), words.size() * sizeof(uint32_t)};
}

Inputs code_of_images() {
  Inputs all;
  for (const std::string& elf : shipped_images()) {
    const linker::ImagePtr image = linker::read_image(elf, kPath);
    for (const auto& range : image->code) all.push_back(bytes_of_words(words_of(*image, range)));
  }
  for (const isa::Op& op : isa::all_ops()) {
    std::vector<uint32_t> words((op.operands.size() + 3) / 4 + 1, isa::operand_word(0x0204081));
    const uint32_t type = op.types.empty() ? 0 : 1;
    words[0] = isa::opcode_word(uint32_t{op.opcode} << 16 | type);
    all.push_back(bytes_of_words(words));
  }
  return all;
}

void run_decoder(const std::string& input) {
  std::vector<uint32_t> words(input.size() / sizeof(uint32_t));
  if (words.empty()) throw InputError("there is no word");
  std::memcpy(words.data(), input.data(), words.size() * sizeof(uint32_t));
  std::string source = ".tile a, ub, f32, 1x8, buffers=2\n.tile b, l1, f16, 16x16\n";
  std::string refusal;
  for (size_t at = 0; at < words.size(); ++at) {
    source += ".inst " + std::to_string(words[at]) + "\n";
    if (!isa::is_npu_word(words[at])) continue;
    const isa::Decoded decoded = isa::decode(std::span(words).subspan(at));
    require(decoded.words >= 1 && decoded.words <= words.size() - at, "it reads only its words");
    if (decoded.error.empty()) {
      require(isa::decode(isa::encode(decoded.instruction)).instruction == decoded.instruction,
              "encoding undoes decoding");
    } else if (!isa::is_operand_word(words[at])) {
      refusal = decoded.error;
    }
  }
  try {
    const auto image = linker::read_image(assemble(source), kPath);
    const auto again = linker::read_image(assemble(linker::disassemble_image(image)), kPath);
    require(again->segments.at(0).content == image->segments.at(0).content,
            "a listing gives the same words");
  } catch (const InputError& error) {
    require(false, std::string("a listing assembles, but: ") + error.what());
  }
  if (!refusal.empty()) throw InputError(refusal);
}

void run_loader(const std::string& input) {
  linker::ImagePtr image;
  try {
    image = linker::read_image(input, "k");
  } catch (const InputError& error) {
    require(std::string_view(error.what()).starts_with("k is not a usable Kiln image"),
            "an error names the file");
    throw;
  }
  require(!linker::disassemble_image(image).empty(), "an image has a listing");
  const linker::SourceMap map(image);
  for (const linker::LineRow& row : map.lines()) (void)map.frames(row.address);
  run_image(image, input.size() / 8 % 2);
}

const Registration assembler({"assembler", small_sources, run_assembler, nullptr, kMaxSourceBytes,
                              500});
const Registration decoder({"decoder", code_of_images, run_decoder, overwrite_bytes, 256, 500});
const Registration image({"image", shipped_images, run_loader, overwrite_bytes, 32768, 200});

}  // namespace

Inputs shipped_images() {
  static const Inputs images = [] {
    Inputs all;
    for (const std::string& source : sources()) {
      try {
        all.push_back(assemble(source));
      } catch (const InputError&) {
        continue;
      }
    }
    return all;
  }();
  return images;
}

}  // namespace kiln::fuzz
