#include "linker/link_script.h"

#include <fmt/core.h>

#include <stdexcept>

#include "isa/assembler/lexer.h"
#include "isa/support/error.h"
#include "isa/support/text.h"

namespace kiln::linker {
namespace {

constexpr std::pair<std::string_view, std::string_view> kScripts[] = {
    {
        "220x.ld",
#include "linker/220x.ld.inc"
    },
    {
        "351x.ld",
#include "linker/351x.ld.inc"
    },
    {
        "sections.ld",
#include "linker/sections.ld.inc"
    },
};

class ScriptReader {
 public:
  explicit ScriptReader(std::string_view name) : name_(name) {
    for (const auto& [known, text] : kScripts) {
      if (known == name) text_ = text;
    }
    isa::blank_block_comments(text_);
  }

  void read_into(LinkScript& script) {
    while (!peek().empty()) {
      if (accept("INCLUDE")) {
        ScriptReader(next()).read_into(script);
      } else if (accept("MEMORY")) {
        for (expect("{"); !accept("}");) read_memory(script);
      } else {
        for (expect("SECTIONS {"); !accept("}");) read_rule(script);
      }
    }
  }

 private:
  std::string_view peek() {
    at_ = std::min(text_.find_first_not_of(" \n", at_), text_.size());
    const std::string_view rest = std::string_view(text_).substr(at_);
    return rest.substr(0, std::max<size_t>(isa::name_length(rest), 1));
  }

  std::string next() {
    const std::string token(peek());
    if (token.empty()) throw std::logic_error(name_ + " ends too soon");
    at_ += token.size();
    return token;
  }

  bool accept(std::string_view token) { return peek() == token && !next().empty(); }

  void expect(std::string_view tokens) {
    for (const std::string_view token : split(tokens, ' ')) {
      if (!accept(token)) throw std::logic_error(fmt::format("{}: expected '{}'", name_, token));
    }
  }

  uint64_t number() {
    const std::string token = next();
    return std::stoull(token, nullptr, 0) << (token.back() == 'K'   ? 10
                                              : token.back() == 'M' ? 20
                                                                    : 0);
  }

  void read_memory(LinkScript& script) {
    LinkScript::Memory& memory = script.memories[next()];
    expect(": ORIGIN =");
    memory.origin = number();
    expect(", LENGTH =");
    memory.length = number();
  }

  // The assembler has already merged the input sections by name.
  void read_rule(LinkScript& script) {
    LinkScript::Rule rule{next()};
    expect(": ALIGN (");
    rule.alignment = number();
    for (expect(") {"); !accept("}");) next();
    expect(">");
    rule.memory = next();
    script.rules.push_back(rule);
  }

  std::string name_;
  std::string text_;
  size_t at_ = 0;
};

}  // namespace

LinkScript load_link_script(const std::string& chip) {
  LinkScript script{chip, {}, {}};
  ScriptReader(chip + ".ld").read_into(script);
  if (!script.memories.contains("ub")) {
    throw InputError(fmt::format("chip '{}' has no link script; use 220x or 351x", chip));
  }
  return script;
}

}  // namespace kiln::linker
