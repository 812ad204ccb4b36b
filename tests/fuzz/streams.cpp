// Target: instruction streams on the machine, under the checker. An input is assembly source, so
// that a failure can be read. Its first line, `// NUMBER`, chooses the chip and the options.
#include <fmt/format.h>

#include <algorithm>
#include <cstring>

#include "emu/checker/checker.h"
#include "emu/machine/machine.h"
#include "emu/memory/storage.h"
#include "isa/disassembler/disassembler.h"
#include "isa/support/arithmetic.h"
#include "isa/support/text.h"
#include "linker/build.h"
#include "linker/listing.h"
#include "tests/fuzz/target.h"
#include "tools/report/findings.h"

extern "C" [[gnu::weak]] void __asan_poison_memory_region(const volatile void* start, size_t bytes);

namespace kiln::fuzz {
namespace {

using isa::OperandKind;
using isa::Source;

constexpr uint64_t kBufferBytes = 64 << 10;
constexpr emu::Cycle kMaxCycles = 20'000;

constexpr std::string_view kVectorTiles = R"(.tile a, ub, f32, 16x64, buffers=2
.tile b, ub, f32, 16x64
.tile c, ub, f32, 16x64
.tile h, ub, f16, 16x64
.tile i, ub, i32, 16x64
)";
constexpr std::string_view kCubeTiles = R"(.tile acc, l0c, f32, 32x32
.tile left, l0a, f16, 32x32
.tile right, l0b, f16, 32x32
.tile mat, l1, f16, 32x32
.tile bias, bt, f32, 1x32
)";

// Emulated memories are mapped pages, where ASan sees no edges. So these chips' memories end inside
// a page, and fence() forbids the bytes that follow.
constexpr uint64_t kFenceBytes = 1024;

const emu::ProfilePtr& fenced_chip(uint64_t setup) {
  const auto make = [](uint64_t number) {
    auto chip = std::make_shared<emu::Profile>(*emu::load_profile(chip_of(number)));
    chip->ai_cores = 4;
    for (uint64_t& bytes : chip->bytes) bytes += bytes > 0 && bytes % 4096 == 0 ? 2048 : 0;
    return chip;
  };
  static const emu::ProfilePtr chips[] = {make(0), make(1)};
  return chips[setup % 2];
}

void fence(const emu::Machine& machine) {
  if (__asan_poison_memory_region == nullptr) return;
  const emu::Storage& storage = machine.storage_layout();
  for (unsigned core = 0; core < machine.core_count(); ++core) {
    for (size_t space = index_of(Space::ub); space <= index_of(Space::status); ++space) {
      const auto memory =
          storage.on_chip(static_cast<Space>(space), static_cast<emu::CoreId>(core));
      if (!memory.empty()) __asan_poison_memory_region(memory.data() + memory.size(), kFenceBytes);
    }
  }
  for (const auto& [address, buffer] : storage.buffers()) {
    __asan_poison_memory_region(buffer.pages->data() + buffer.mapped_bytes, kFenceBytes);
  }
}

uint64_t near_the_end(Space space, Random& random) {
  const uint64_t size = fenced_chip(random.below(2))->size_of(space);
  return size - std::min(size, uint64_t{32} << random.below(9));
}

// Mostly legal operands, so that a stream gets past the decoder and into the units.
isa::Argument make_argument(const isa::Operand& operand, size_t position, size_t tiles,
                            Random& random) {
  if (operand.optional && !random.one_in(4)) return {};
  if (operand.kind == OperandKind::result) return {Source::x_register, 5};
  if (operand.kind == OperandKind::tile) {
    return {.tile =
                static_cast<uint16_t>((random.one_in(3) ? random.below(tiles) : position) % tiles)};
  }
  if (random.one_in(24)) return {Source::x_register, static_cast<int64_t>(random.below(7))};
  if (operand.kind == OperandKind::choice) {
    return {Source::integer,
            static_cast<int64_t>(random.below(split(operand.keywords, ' ').size()))};
  }
  if (operand.kind == OperandKind::address) {
    if (operand.space == Space::gm) return {Source::x_register, random.one_in(2) ? 0 : 1};
    const uint64_t address =
        random.one_in(3) ? near_the_end(operand.space, random) : 4096 * position * random.below(2);
    return {Source::integer, static_cast<int64_t>(address)};
  }
  const int64_t values[] = {0,  1,  1,  1,  2,  4,   8,           8,
                            16, 16, 32, 33, 64, 255, operand.max, operand.min};
  return {Source::integer, std::clamp(random.pick(values), operand.min, operand.max)};
}

std::string make_instruction(const isa::Op& op, std::string_view source, Random& random) {
  std::vector<isa::Tile> tiles;
  for (const std::string_view line : split(source, '\n')) {
    if (!trim(line).starts_with(".tile ")) continue;
    const std::string_view rest = trim(trim(line).substr(5));
    tiles.push_back({std::string(rest.substr(0, rest.find(',')))});
  }
  if (tiles.empty()) tiles.push_back({"a"});
  isa::Instruction made{&op};
  if (const auto suffixes = split(op.types, ' '); !suffixes.empty()) {
    size_t place = 0;
    for (const auto name : split(random.pick(suffixes), '.')) {
      made.types[place++] = *parse_name<Type>(name);
    }
  }
  for (const isa::Operand& operand : op.operands) {
    made.arguments.push_back(make_argument(operand, made.arguments.size(), tiles.size(), random));
  }
  return isa::format_instruction(made, tiles);
}

// A kernel around one instruction, on a core that could run it.
std::string kernel_for(const isa::Op& op, uint64_t setup, Random& random) {
  const bool is_vector = op.pipe == Pipe::v || (op.pipe != Pipe::m && op.pipe != Pipe::mte1 &&
                                                op.pipe != Pipe::fix && random.one_in(2));
  const std::string_view tiles = is_vector ? kVectorTiles : kCubeTiles;
  std::string body = make_instruction(op, tiles, random);
  if (op.feature == isa::Feature::registers) body = "vf.begin\n" + body + "\nvf.end";
  if (op.feature == isa::Feature::simt)
    body = "adr x6, 1f\nsimt.call x6, 40, x0, x1\nret\n1:\n" + body;
  return fmt::format("// {}\n{}.kernel k, {}\nmov x4, 64\n{}\nret\n", setup, tiles,
                     is_vector ? "aiv" : "aic", body);
}

Inputs seeds() {
  Inputs all;
  Random random(1);
  for (const isa::Op& op : isa::all_ops()) {
    for (uint64_t setup = 0; setup < 2; ++setup) all.push_back(kernel_for(op, setup, random));
  }
  for (const std::string& elf : shipped_images()) {
    std::string listing;
    const std::string full = linker::disassemble_image(linker::read_image(elf, "k"));
    for (const std::string_view line : split(full, '\n')) {
      const std::string_view code = trim(line.substr(0, line.find("//")));
      if (!code.empty()) listing += fmt::format("{}\n", code);
    }
    for (uint64_t setup = 0; setup < 2; ++setup) {
      all.push_back(fmt::format("// {}\n{}", setup, listing));
    }
  }
  return all;
}

const isa::Op* op_of(std::string_view line) {
  for (std::string_view name = line.substr(0, line.find(' '));;
       name = name.substr(0, name.rfind('.'))) {
    const isa::Op* op = isa::find_op(name);
    if (op != nullptr || name.find('.') == std::string_view::npos) return op;
  }
}

std::vector<std::string> fields_of(std::string_view line) {
  const size_t space = std::min(line.find(' '), line.size());
  std::vector<std::string> fields{std::string(line.substr(0, space))};
  for (const auto field : split(trim(line.substr(space)), ',')) fields.emplace_back(trim(field));
  return fields;
}

// Takes the suffix, or one operand, from another instruction of the same row.
std::string with_field_of(std::string_view line, std::string_view other, Random& random) {
  std::vector<std::string> fields = fields_of(line);
  const std::vector<std::string> donors = fields_of(other);
  const size_t chosen = random.below(donors.size());
  if (const size_t equals = donors[chosen].find('='); equals != std::string::npos) {
    const std::string key = donors[chosen].substr(0, equals + 1);
    std::erase_if(fields, [&](const std::string& field) { return field.starts_with(key); });
    fields.push_back(donors[chosen]);
  } else if (chosen < fields.size()) {
    fields[chosen] = donors[chosen];
  }
  return fmt::format("{} {}", fields.at(0), fmt::join(fields.begin() + 1, fields.end(), ", "));
}

std::string changed_tile(std::string_view line, Random& random) {
  std::vector<std::string> fields = fields_of(line);
  fields.resize(5);
  const int sides[] = {1, 1, 2, 7, 8, 16, 16, 17, 32, 48, 64, 100, 256};
  if (random.one_in(6)) fields[2] = name_of(static_cast<Space>(1 + random.below(10)));
  if (random.one_in(2)) fields[3] = name_of(static_cast<Type>(1 + random.below(kTypeCount - 1)));
  if (random.one_in(2)) fields[4] = fmt::format("{}x{}", random.pick(sides), random.pick(sides));
  if (random.one_in(4)) {
    fields.push_back(fmt::format("layout={}", name_of(static_cast<Layout>(1 + random.below(6)))));
  }
  if (random.one_in(4)) {
    fields.push_back(fmt::format("valid={}x{}", random.below(3), random.below(17)));
  }
  if (const auto space = parse_name<Space>(fields[2]); space && random.one_in(2)) {
    fields.push_back(fmt::format("at={}", near_the_end(*space, random)));
  }
  return fmt::format(".tile {}", fmt::join(fields.begin() + 1, fields.end(), ", "));
}

void mutate_stream(std::string& source, Random& random) {
  const auto pieces = split(source, '\n');
  std::vector<std::string> lines(pieces.begin(), pieces.end());
  if (lines.empty()) lines.emplace_back();
  size_t at = random.below(lines.size());
  for (int tries = 0; tries < 3 && op_of(lines[at]) == nullptr; ++tries) {
    at = random.below(lines.size());
  }
  std::string& line = lines[at];
  const isa::Op* op = op_of(line);
  const uint64_t choice = random.below(16);
  if (at == 0) {
    line = fmt::format("// {}", random.below(1 << 16));
  } else if (line.starts_with(".tile")) {
    line = changed_tile(line, random);
  } else if (choice < 6 && op != nullptr) {
    line = with_field_of(line, make_instruction(*op, source, random), random);
  } else if (choice < 9) {
    change_number(line, random);
  } else if (choice < 13) {
    // Rows that are near each other run on one kind of core.
    const auto ops = isa::all_ops();
    const size_t row = op != nullptr && !random.one_in(3)
                           ? op->row + ops.size() - 12 + random.below(25)
                           : random.below(ops.size());
    const std::string fresh = make_instruction(ops[row % ops.size()], source, random);
    line = random.one_in(2) ? fresh + "\n" + line : line + "\n" + fresh;
  } else if (choice == 13) {
    line += random.one_in(2) ? fmt::format("\n.inst {:#x}", random.below(uint64_t{1} << 32))
                             : "\n" + random.pick(lines);
  } else if (choice == 14) {
    line = make_instruction(*isa::find_op("sreg_set"), source, random) + "\n" + line;
  } else {
    lines.erase(lines.begin() + static_cast<ptrdiff_t>(at));
  }
  source = fmt::format("{}", fmt::join(lines, "\n"));
}

void run_stream(const std::string& input) {
  const uint64_t setup = input.starts_with("// ") ? std::strtoull(&input[3], nullptr, 10) : 0;
  if (input.find("\"/") != std::string::npos) return;  // stays inside the source tree
  const linker::AssemblyOptions options{.chip = chip_of(setup),
                                        .buffer_bytes = fenced_chip(setup)->bytes};
  run_image(linker::read_image(linker::assemble_and_link(input, "k.s", options), "k"), setup);
}

const Registration machine({"machine", seeds, run_stream, mutate_stream, 4096, 600});

// One buffer of plausible numbers, one of small indices, and one of arbitrary bits. The second
// argument points near the end of its own.
uint64_t make_buffer(emu::Machine& machine, size_t number, unsigned device) {
  static const auto contents = [] {
    std::array<std::vector<uint32_t>, 3> all;
    for (uint32_t i = 0; i < kBufferBytes / sizeof(uint32_t); ++i) {
      all[0].push_back(0x3fc03c00 + i);
      all[1].push_back(i % 61);
      all[2].push_back(static_cast<uint32_t>(scramble(i)));
    }
    return all;
  }();
  const uint64_t address = machine.allocate(fmt::format("arg{}", number), kBufferBytes, device);
  std::memcpy(machine.host_write(address, kBufferBytes).data(), contents[number % 3].data(),
              kBufferBytes);
  return number == 1 ? address + kBufferBytes - 512 : address;
}

}  // namespace

void run_image(const linker::ImagePtr& image, uint64_t setup) {
  emu::Options options{.max_cycles = kMaxCycles};
  options.devices = bit_field(setup, 1, 3) == 7 ? 2 : 1;
  options.timing_only = bit_field(setup, 4, 3) == 7;
  options.sync = static_cast<emu::SyncMode>(bit_field(setup, 7, 2) % 3);
  options.exit_cache = static_cast<emu::ExitCache>(bit_field(setup, 9, 2) % 3);
  if (bit_field(setup, 11, 1) != 0) options.seed = setup;
  emu::Machine machine(fenced_chip(setup), options);
  emu::Checker checker(machine);
  machine.attach(checker);

  const isa::Kernel kernel = image->kernels.empty() ? isa::Kernel{} : image->kernels[0];
  isa::Signature parameters = kernel.signature.empty() ? isa::Signature(3) : kernel.signature;
  parameters.resize(std::min<size_t>(parameters.size(), 24));
  for (unsigned device = 0; device < options.devices; ++device) {
    emu::Launch launch{.image = image, .kernel = kernel.name, .device = device};
    launch.blocks = 1 + static_cast<uint32_t>(bit_field(setup, 12, 2) % 3);
    for (const isa::Parameter& parameter : parameters) {
      const bool is_real = parameter.is_real();
      launch.arguments.push_back(
          {is_real ? emu::Argument::Kind::real : emu::Argument::Kind::integer,
           parameter.kind == isa::Parameter::Kind::pointer
               ? make_buffer(machine, launch.arguments.size(), device)
               : uint64_t{16} << bit_field(~setup, 14, 2)});
    }
    machine.launch(std::move(launch));
  }
  fence(machine);
  const emu::Stop stop = machine.run();
  (void)machine.storage();  // lets the arithmetic catch up
  const std::string findings = report::format_findings(
      report::FindingResolver(machine).collect({}, stop != emu::Stop::finished));
  require(stop == emu::Stop::finished || !findings.empty(), "every stop has its finding");
}

}  // namespace kiln::fuzz
