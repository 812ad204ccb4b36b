#include "isa/autosync/writer.h"

#include "isa/assembler/expander.h"

namespace kiln::isa::autosync {

void Writer::add(const std::string& line, const Statement& beside) {
  Diagnostics unused;
  const std::string_view text = listing_.keep(line);
  const Listing parsed = expand(line, "", {}, {}, unused);
  for (Statement statement : parsed.statements) {
    const auto moved = [&](std::string_view part) {
      return text.substr(text.find(part), part.size());
    };
    statement.head = moved(statement.head);
    for (std::string_view& operand : statement.operands) operand = moved(operand);
    statement.line = statement.text = text;
    statement.written = statement.user = beside.user;
    statements.push_back(std::move(statement));
  }
}

void Writer::add_branch(const Statement& branch, const std::string& label) {
  add(std::string(branch.text.substr(0, branch.text.rfind(branch.operands.back()))) + label,
      branch);
}

void Writer::copy(size_t begin, size_t end) {
  for (size_t i = begin; i < end; ++i) statements.push_back(listing_.statements[i]);
}

}  // namespace kiln::isa::autosync
