// Sections, and what goes into them.
#include "isa/assembler/pass.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>

#include "isa/assembler/diagnostics.h"
#include "isa/assembler/expander.h"
#include "isa/assembler/lexer.h"
#include "isa/support/arithmetic.h"
#include "isa/support/text.h"
#include "isa/table/op.h"

namespace kiln::isa {
namespace {

constexpr uint64_t kMaxSectionBytes = uint64_t{1} << 30;
constexpr uint64_t kMaxContentBytes = uint64_t{64} << 20;
// No source can spell a name with a space.
const std::string kStringsLabel = ".L strings";

std::vector<Section> empty_sections() {
  std::vector<Section> sections = {
      {".text"}, {".rodata"}, {".data"}, {".bss", Space::local, false}};
  for (const Space space : {Space::gm, Space::ub, Space::l1, Space::l0a, Space::l0b, Space::l0c,
                            Space::bt, Space::fb, Space::ssbuf}) {
    sections.push_back({"." + std::string(name_of(space)), space, space == Space::gm});
  }
  return sections;
}

std::string_view bytes_at(const void* start, size_t count) {
  return {static_cast<const char*>(start), count};
}

}  // namespace

Pass::Pass(const Pass* previous, bool explains) : previous_(previous), explains_(explains) {
  program_.sections = empty_sections();
  if (previous == nullptr) return;
  for (size_t i = 0; i < program_.sections.size(); ++i) {
    program_.sections[i].address = previous->program_.sections[i].address;
  }
}

void Pass::run(const Statement& statement) {
  statement_ = &statement;
  if (statement.is_label) {
    define_label(statement.head);
  } else if (!statement.name.starts_with('.')) {
    instruction(statement);
  } else if (!run_directive(*this, statement)) {
    throw SyntaxError{statement.head, why_no_instruction(statement)};
  }
}

std::string Pass::why_no_instruction(const Statement& statement) const {
  if (!explains_) return {};
  if (statement.name.starts_with('.')) {
    auto names = directive_names();
    for (const std::string_view name : expander_directives()) names.push_back(name);
    return "unknown directive " + in_quotes(statement.head) + did_you_mean(statement.name, names);
  }
  auto names = scalar_mnemonics();
  for (const Op& op : all_ops()) names.push_back(op.mnemonic);
  names.insert(names.end(), macro_names.begin(), macro_names.end());
  const std::string_view name = statement.name;
  std::string hint = did_you_mean(name.substr(0, name.find('.')), names);
  if (name.starts_with("b."))
    hint = "; the conditions are eq ne hs lo mi pl vs vc hi ls ge lt gt le";
  const auto before =
      statement.line.substr(0, static_cast<size_t>(statement.text.data() - statement.line.data()));
  if (trim(before).ends_with(';')) hint += " (a comment starts with //, not ;)";
  return "unknown instruction " + in_quotes(statement.head) + hint;
}

void Pass::instruction(const Statement& statement) {
  const size_t serial = instruction_words_.size();
  const bool keeps_room = only_grow && serial < previous_->instruction_words_.size();
  const uint32_t room = keeps_room ? previous_->instruction_words_[serial] : 1;
  instruction_words_.push_back(room);
  if (current_ != kText) {
    throw SyntaxError{statement.head, fmt::format("instructions go in .text, not {}; write .text "
                                                  "above this line",
                                                  section().name)};
  }
  align(4, '\0');
  std::optional<Words> words;
  try {
    words = encode_statement(statement, *this);
    if (!words) throw SyntaxError{statement.head, why_no_instruction(statement)};
  } catch (const SyntaxError&) {
    emit_code(Words(room, kNopWord));
    throw;
  }
  if (statement.name == "bl") mark_function(statement.operands[0]);
  if (words->size() < room) words->resize(room, kNopWord);
  instruction_words_.back() = static_cast<uint32_t>(words->size());
  emit_code(*words);
}

std::optional<size_t> Pass::find_section(std::string_view name) const {
  const std::string base = lower_case(name.substr(0, name.find('.', 1)));
  const auto found = std::ranges::find(program_.sections, base, &Section::name);
  if (found == program_.sections.end()) return std::nullopt;
  return static_cast<size_t>(found - program_.sections.begin());
}

void Pass::enter_section(size_t index) {
  last_section_ = current_;
  current_ = index;
}

void Pass::pop_section(std::string_view where) {
  if (section_stack_.empty()) throw SyntaxError{where, ".popsection has no matching .pushsection"};
  enter_section(section_stack_.back());
  section_stack_.pop_back();
}

void Pass::append(Section& target, std::string_view bytes, uint64_t count) const {
  const std::string_view where = statement_ != nullptr ? statement_->head : "";
  if (bytes.empty() || count == 0) return;
  const bool zeros = bytes.find_first_not_of('\0') == std::string_view::npos;
  const uint64_t limit = zeros ? kMaxSectionBytes : kMaxContentBytes;
  if (count > limit / bytes.size() || target.bytes + count * bytes.size() > limit) {
    throw SyntaxError{where, fmt::format("{} grows beyond {} MiB; pass large data as an argument",
                                         target.name, limit >> 20)};
  }
  if (!zeros) {
    if (!target.has_content) {
      throw SyntaxError{where,
                        target.name + " holds only space; put data in .rodata, .data or .gm"};
    }
    target.content.resize(target.bytes);
    if (bytes.size() == 1) target.content.append(count, bytes[0]);
    for (uint64_t i = 0; bytes.size() > 1 && i < count; ++i) target.content += bytes;
  }
  target.bytes += count * bytes.size();
}

void Pass::mark(bool code) {
  if (current_ != kText || in_code_ == code) return;
  in_code_ = code;
  program_.symbols.push_back({code ? "$x" : "$d", kText, pc()});
}

void Pass::emit_data(std::string_view bytes, uint64_t count) {
  if (!bytes.empty() && count > 0) mark(false);
  append(program_.sections[current_], bytes, count);
}

void Pass::emit_code(const Words& words) {
  align(4, '\0');
  mark(true);
  if (current_ == kText) program_.lines.push_back({pc(), statement_->user});
  append(program_.sections[current_], bytes_at(words.data(), words.size() * 4), 1);
}

void Pass::align(uint64_t alignment, std::optional<char> fill) {
  Section& target = program_.sections[current_];
  target.alignment = std::max(target.alignment, alignment);
  const uint64_t gap = round_up(target.bytes, alignment) - target.bytes;
  const uint64_t nops = current_ == kText && !fill ? gap / 4 : 0;
  const char byte = fill.value_or('\0');
  emit_data({&byte, 1}, gap - nops * 4);
  if (nops > 0) mark(true);
  append(target, bytes_at(&kNopWord, 4), nops);
}

uint64_t Pass::store_literal(std::string_view text, unsigned bytes) {
  const Value value = evaluate(text, *this);
  auto bits = static_cast<uint64_t>(value.integer);
  if (value.real) {
    bits = bytes == 8 ? std::bit_cast<uint64_t>(*value.real)
                      : std::bit_cast<uint32_t>(static_cast<float>(*value.real));
  } else if (bytes == 4) {
    evaluate_in_range(text, *this, INT32_MIN, UINT32_MAX, "the constant");
  }
  const auto [entry, is_new] = literal_labels_.try_emplace({text, bits, bytes});
  if (is_new) {
    entry->second = fmt::format(".L literal {}", literal_count_++);
    literals_.push_back({bits, bytes, entry->second});
  }
  const auto address = value_of(entry->second);
  return address ? static_cast<uint64_t>(address->integer) : pc();
}

void Pass::emit_literals() {
  if (current_ != kText) return;
  for (const unsigned bytes : {4U, 8U}) {
    for (const Literal& literal : literals_) {
      if (literal.bytes != bytes) continue;
      align(bytes, '\0');
      symbols_[literal.label] = {{static_cast<int64_t>(section().bytes)}, kText, {}};
      emit_data(bytes_at(&literal.bits, bytes));
    }
  }
  literals_.clear();
  literal_labels_.clear();
}

uint64_t Pass::store_string(std::string_view text) {
  const auto [entry, is_new] = string_offsets_.try_emplace(parse_string(text), strings_.size());
  if (is_new) strings_ += entry->first + '\0';
  return static_cast<uint64_t>(value_of(kStringsLabel).value_or(Value{}).integer) + entry->second;
}

void Pass::finish() {
  current_ = kText;
  emit_literals();
  current_ = kRodata;
  symbols_[kStringsLabel] = {{static_cast<int64_t>(section().bytes)}, kRodata, {}};
  emit_data(strings_);
}

bool Pass::agrees_with(const Pass& previous) const {
  const auto same_symbol = [&](const auto& entry) {
    const auto old = previous.symbols_.find(entry.first);
    if (old == previous.symbols_.end()) return false;
    const Value &a = entry.second.value, &b = old->second.value;
    return a.integer == b.integer &&
           std::bit_cast<uint64_t>(a.as_real()) == std::bit_cast<uint64_t>(b.as_real());
  };
  const auto same_tile = [](const TileRequest& a, const TileRequest& b) {
    return a.tile.name == b.tile.name && a.tile.address == b.tile.address &&
           a.tile.buffer_bytes == b.tile.buffer_bytes && a.tile.count == b.tile.count;
  };
  return symbols_.size() == previous.symbols_.size() &&
         std::ranges::all_of(symbols_, same_symbol) &&
         std::ranges::equal(program_.tiles, previous.program_.tiles, same_tile) &&
         std::ranges::equal(program_.sections, previous.program_.sections, {}, &Section::address,
                            &Section::address);
}

}  // namespace kiln::isa
