#include "isa/assembler/expander.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <map>
#include <memory>
#include <utility>

#include "isa/assembler/expression.h"
#include "isa/assembler/lexer.h"
#include "isa/assembler/macro.h"
#include "isa/support/error.h"
#include "isa/support/files.h"
#include "isa/support/text.h"

namespace kiln::isa {
namespace {

constexpr int kMaxNesting = 100;
constexpr uint64_t kMaxStatements = 1'000'000;
constexpr uint64_t kMaxText = uint64_t{128} << 20;
// What an operand takes in a statement, beside its text.
constexpr uint64_t kOperandBytes = sizeof(std::string_view);

using Block = std::span<const Statement>;

bool opens_condition(const Statement& s) { return s.name.starts_with(".if"); }
bool opens_macro(const Statement& s) { return s.name == ".macro"; }
bool opens_repeat(const Statement& s) {
  return s.name == ".rept" || s.name == ".irp" || s.name == ".irpc";
}

// The symbols whose values do not depend on addresses.
class Constants : public Names {
 public:
  std::map<std::string_view, std::optional<Value>> values;

  [[nodiscard]] std::optional<Value> find(std::string_view name) const override {
    const auto found = values.find(name);
    return found == values.end() ? std::nullopt : found->second;
  }

  [[nodiscard]] std::string why_unknown(std::string_view name) const override {
    std::vector<std::string_view> known;
    for (const auto& [symbol, value] : values) {
      if (value) known.push_back(symbol);
    }
    return in_quotes(name) + " is not a constant defined above this line" +
           did_you_mean(name, known);
  }
};

class Expander {
 public:
  Expander(Listing& source, const std::vector<std::string>& include_dirs, Diagnostics& diagnostics)
      : source_(source), include_dirs_(include_dirs), diagnostics_(diagnostics) {}

  void define(const std::string& definition) {
    const std::string_view text =
        source_.keep(definition.find('=') == std::string::npos ? definition + "=1" : definition);
    const auto named = split_named(text);
    try {
      if (!named || !is_symbol_name(named->name))
        throw SyntaxError{text, "write NAME or NAME=VALUE"};
      constants_.values[named->name] = evaluate(named->value, constants_);
    } catch (const SyntaxError& error) {
      throw InputError(fmt::format("-D {}: {}", definition, error.message));
    }
    lex_line(text, {}, source_.statements);
  }

  void run_file(std::string text, const std::string& path) {
    const auto known = std::ranges::find(source_.files, path);
    Position position{static_cast<uint32_t>(known - source_.files.begin()), 0};
    if (known == source_.files.end()) source_.files.push_back(path);
    if (const uint32_t line = blank_block_comments(text)) {
      diagnostics_.add(fmt::format("{}:{}", path, line), "this /* comment has no closing */");
    }
    text_bytes_ += text.size();
    std::vector<Statement> statements;
    for (std::string_view rest = source_.keep(std::move(text)); !rest.empty();) {
      const std::string_view line = rest.substr(0, rest.find('\n'));
      rest.remove_prefix(std::min(line.size() + 1, rest.size()));
      ++position.line;
      // Checked before lexing, so that one huge line is refused as quickly as many short ones.
      const auto pieces = std::ranges::count_if(line, [](char c) { return c == ';' || c == ':'; });
      operands_read_ += static_cast<uint64_t>(std::ranges::count(line, ','));
      if (statements_read_ + static_cast<size_t>(pieces) > kMaxStatements ||
          operands_read_ > kMaxText / kOperandBytes) {
        throw PlacedError(fmt::format(
            "{}:{}: error: with its includes, the source has more than {} statements or {} "
            "operands; split it, or pass large data as an argument",
            path, position.line, kMaxStatements, kMaxText / kOperandBytes));
      }
      const size_t before = statements.size();
      lex_line(line, position, statements);
      statements_read_ += statements.size() - before;
    }
    const std::string outer = std::exchange(folder_, path.substr(0, path.rfind('/') + 1));
    run(statements);
    folder_ = outer;
  }

  [[nodiscard]] std::vector<std::string> macro_names() const {
    std::vector<std::string> names;
    for (const auto& [name, macro] : macros_) names.push_back(name);
    return names;
  }

 private:
  enum class Leaving : uint8_t { no, macro, everything };

  [[noreturn]] void give_up(const Statement& statement, const std::string& message) {
    diagnostics_.add(source_, statement, {statement.head, message});
    diagnostics_.throw_if_any();
    throw InputError(message);
  }

  void charge(const Statement& statement, uint64_t count = 1) {
    work_ += count;
    text_bytes_ += statement.text.size() + statement.operands.size() * kOperandBytes;
    if (work_ <= kMaxStatements && text_bytes_ <= kMaxText) return;
    give_up(statement, fmt::format("the source expands beyond {} statements or {} MiB; use a loop",
                                   kMaxStatements, kMaxText >> 20));
  }

  void run(Block block) {
    if (++depth_ > kMaxNesting && !block.empty()) {
      give_up(block[0], fmt::format("macros, repeats, conditions and includes nest deeper than {}; "
                                    "look for one that never ends",
                                    kMaxNesting));
    }
    while (!block.empty() && leaving_ == Leaving::no) {
      const Statement& statement = block[0];
      block = block.subspan(1);
      charge(statement);
      try {
        step(statement, block);
      } catch (const SyntaxError& error) {
        diagnostics_.add(source_, as_invoked(statement), error);
        if (diagnostics_.full() || ++failures_ > 100 * Diagnostics::kMaxErrors) {
          diagnostics_.throw_if_any();
        }
      }
    }
    --depth_;
  }

  [[nodiscard]] Statement as_invoked(Statement statement) const {
    statement.user = invocation_.value_or(statement.written);
    return statement;
  }

  // Takes the statements up to the matching `closer` from `rest`, and that one too.
  Block take_body(const Statement& opener, Block& rest, bool (*opens)(const Statement&),
                  std::string_view closer) {
    const Block all = rest;
    int open = 1;
    for (size_t i = 0; i < all.size(); ++i) {
      open += opens(all[i]) ? 1 : all[i].name == closer ? -1 : 0;
      if (open > 0) continue;
      charge(opener, i / 16);
      rest = all.subspan(i + 1);
      return all.first(i);
    }
    rest = {};
    throw SyntaxError{opener.head, fmt::format("{} has no matching {}", opener.name, closer)};
  }

  static std::string_view only_operand(const Statement& statement) {
    if (statement.operands.size() == 1) return statement.operands[0];
    throw SyntaxError{statement.head, statement.name + " takes one operand"};
  }

  void step(const Statement& statement, Block& rest) {
    const std::string& name = statement.name;
    if (const auto macro = macros_.find(name); macro != macros_.end()) {
      invoke(std::shared_ptr(macro->second), statement);
    } else if (!name.starts_with('.')) {
      if (statement.is_label) constants_.values.try_emplace(statement.head);
      source_.statements.push_back(as_invoked(statement));
    } else if (opens_condition(statement)) {
      choose(statement, take_body(statement, rest, opens_condition, ".endif"));
    } else if (opens_repeat(statement)) {
      repeat(statement, take_body(statement, rest, opens_repeat, ".endr"));
    } else if (opens_macro(statement)) {
      auto defined = std::make_shared<const Macro>(
          define_macro(statement, take_body(statement, rest, opens_macro, ".endm")));
      charge(statement, defined->body.size());
      if (!macros_.emplace(defined->name, defined).second) {
        throw SyntaxError{statement.operands[0], "macro " + in_quotes(defined->name) +
                                                     " is already defined; .purgem it first"};
      }
    } else {
      simple_directive(statement);
    }
  }

  void simple_directive(const Statement& statement) {
    const std::string& name = statement.name;
    if (name == ".include") {
      include(only_operand(statement));
    } else if (name == ".purgem") {
      if (macros_.erase(lower_case(only_operand(statement))) == 0) {
        throw SyntaxError{statement.operands[0], "no macro has this name"};
      }
    } else if (name == ".exitm") {
      if (!invocation_) throw SyntaxError{statement.head, ".exitm stands outside any macro"};
      leaving_ = Leaving::macro;
    } else if (name == ".end") {
      leaving_ = Leaving::everything;
    } else if (name == ".error") {
      throw SyntaxError{statement.head, parse_string(only_operand(statement))};
    } else if (name == ".endif" || name == ".else" || name == ".elseif" || name == ".endr" ||
               name == ".endm") {
      throw SyntaxError{statement.head, name + " has nothing to close"};
    } else {
      note_symbol(statement);
      source_.statements.push_back(as_invoked(statement));
    }
  }

  void note_symbol(const Statement& statement) {
    const std::string& name = statement.name;
    if (statement.operands.size() < 2) return;
    if (name == ".tile" || name == ".kernel") constants_.values.try_emplace(statement.operands[0]);
    if (name != ".set" && name != ".equ" && name != ".equiv") return;
    // Wording the failure would cost a search of every name, and nobody reads it.
    struct Quiet : Names {
      const Constants& constants;
      explicit Quiet(const Constants& known) : constants(known) {}
      [[nodiscard]] std::optional<Value> find(std::string_view symbol) const override {
        return constants.find(symbol);
      }
    };
    std::optional<Value> value;
    try {
      value = evaluate(statement.operands[1], Quiet(constants_));
    } catch (const SyntaxError&) {
      charge(statement, 8);  // it depends on an address, or the next stage reports it
    }
    constants_.values[statement.operands[0]] = value;
  }

  [[nodiscard]] bool holds(const Statement& test) const {
    const std::string kind = test.name == ".elseif" ? "" : test.name.substr(3);
    if (test.name == ".else") return true;
    if (kind == "b" || kind == "nb") return test.operands.empty() == (kind == "b");
    if (kind == "c" || kind == "nc" || kind == "eqs" || kind == "nes") {
      if (test.operands.size() != 2) throw SyntaxError{test.head, test.name + " takes two texts"};
      return (test.operands[0] == test.operands[1]) == (kind[0] != 'n');
    }
    if (kind == "def" || kind == "ndef" || kind == "notdef") {
      return constants_.values.contains(only_operand(test)) == (kind == "def");
    }
    const int64_t value = evaluate_integer(only_operand(test), constants_);
    if (kind.empty() || kind == "ne") return value != 0;
    if (kind == "eq") return value == 0;
    if (kind == "lt" || kind == "ge") return (value < 0) == (kind == "lt");
    if (kind == "gt" || kind == "le") return (value > 0) == (kind == "gt");
    throw SyntaxError{test.head, "unknown directive " + in_quotes(test.name) +
                                     did_you_mean(test.name, expander_directives())};
  }

  void choose(const Statement& opener, Block body) {
    const Statement* test = &opener;
    size_t start = 0;
    int open = 0;
    for (size_t i = 0; i <= body.size(); ++i) {
      if (i < body.size()) {
        open += opens_condition(body[i]) ? 1 : body[i].name == ".endif" ? -1 : 0;
        if (open > 0 || (body[i].name != ".else" && body[i].name != ".elseif")) continue;
      }
      try {
        if (holds(*test)) return run(body.subspan(start, i - start));
      } catch (const SyntaxError& error) {
        if (test == &opener) throw;
        return diagnostics_.add(source_, as_invoked(*test), error);
      }
      if (i < body.size()) test = &body[i];
      start = i + 1;
    }
  }

  void repeat(const Statement& header, Block body) {
    if (header.name == ".rept") {
      const int64_t count =
          evaluate_in_range(only_operand(header), constants_, 0, kMaxStatements, "the count");
      for (int64_t i = 0; i < count && !body.empty() && leaving_ == Leaving::no; ++i) run(body);
      return;
    }
    if (header.operands.empty() || !is_symbol_name(header.operands[0])) {
      throw SyntaxError{header.head, "write " + header.name + " NAME, values"};
    }
    std::vector<std::string_view> values;
    for (const std::string_view text : std::span(header.operands).subspan(1)) {
      if (header.name == ".irp") values.push_back(text);
      if (header.name == ".irp") continue;
      charge(header, text.size());
      for (size_t i = 0; i < text.size(); ++i) values.push_back(text.substr(i, 1));
    }
    for (const std::string_view value : values) {
      charge(header, 1 + body.size() / 16);
      run(instantiate(body, {{header.operands[0], value}}));
    }
  }

  std::vector<Statement> instantiate(Block body, const Macro::Parameters& arguments) {
    std::vector<Statement> statements;
    for (const Statement& statement : body) {
      if (statement.text.find('\\') == std::string_view::npos) {
        text_bytes_ += statement.operands.size() * kOperandBytes;
        statements.push_back(statement);
        continue;
      }
      const auto indent = static_cast<size_t>(statement.text.data() - statement.line.data());
      const std::string_view line = source_.keep(std::string(std::min<size_t>(indent, 80), ' ') +
                                                 substitute(statement.text, arguments, serial_));
      text_bytes_ +=
          line.size() + static_cast<uint64_t>(std::ranges::count(line, ',')) * kOperandBytes;
      const size_t before = statements.size();
      lex_line(line, statement.written, statements);
      charge(statement, (statements.size() - before) / 2);
    }
    return statements;
  }

  void invoke(const std::shared_ptr<const Macro>& macro, const Statement& statement) {
    const std::vector<Statement> body = instantiate(macro->body, bind_arguments(*macro, statement));
    charge(statement, body.size() / 4);
    ++serial_;
    const std::optional<Position> outer = invocation_;
    if (!outer) invocation_ = statement.written;
    run(body);
    invocation_ = outer;
    if (leaving_ == Leaving::macro) leaving_ = Leaving::no;
  }

  void include(std::string_view operand) {
    const std::string name = parse_string(operand);
    std::vector<std::string> candidates;
    if (name.starts_with('/')) {
      candidates.push_back(name);
    } else {
      candidates.push_back(folder_ + name);
      for (const std::string& folder : include_dirs_) candidates.push_back(folder + "/" + name);
    }
    const auto found = std::ranges::find_if(
        candidates, [](const std::string& path) { return access(path.c_str(), F_OK) == 0; });
    if (found == candidates.end()) {
      throw SyntaxError{operand,
                        "cannot find " + in_quotes(name) + " beside this file or in any -I folder"};
    }
    std::string text;
    try {
      text = unify_lines(read_file(*found, kMaxTextFileBytes));
    } catch (const InputError& error) {
      throw SyntaxError{operand, error.what()};
    }
    work_ += 16;
    run_file(std::move(text), *found);
  }

  Listing& source_;
  const std::vector<std::string>& include_dirs_;
  Diagnostics& diagnostics_;
  Constants constants_;
  std::map<std::string, std::shared_ptr<const Macro>> macros_;
  std::optional<Position> invocation_;  // the outermost
  std::string folder_;                  // of the file being read, with its slash
  Leaving leaving_ = Leaving::no;
  int depth_ = 0;
  uint64_t serial_ = 0;
  uint64_t statements_read_ = 0;
  uint64_t operands_read_ = 0;
  uint64_t work_ = 0;
  uint64_t text_bytes_ = 0;
  uint64_t failures_ = 0;
};

}  // namespace

Listing expand(const std::string& text, const std::string& path,
               const std::vector<std::string>& defines,
               const std::vector<std::string>& include_dirs, Diagnostics& diagnostics) {
  Listing source;
  source.files.push_back(path);
  Expander expander(source, include_dirs, diagnostics);
  for (const std::string& definition : defines) expander.define(definition);
  expander.run_file(unify_lines(text), path);
  source.macro_names = expander.macro_names();
  return source;
}

std::vector<std::string_view> expander_directives() {
  return split(
      ".macro .endm .exitm .purgem .rept .irp .irpc .endr .include .error .end .if .ifdef "
      ".ifndef .ifeq .ifne .iflt .ifle .ifgt .ifge .ifb .ifnb .ifc .ifnc .elseif .else .endif",
      ' ');
}

}  // namespace kiln::isa
