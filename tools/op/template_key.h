// The template arguments that a tiling key stands for, by the ASCENDC_TPL_ declarations of a
// kernel.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "tools/compiler/tokens.h"

namespace kiln::op {

struct TemplateChoice {
  std::vector<std::string> names;
  std::vector<std::string> arguments;  // as C++
  std::optional<int64_t> task_type;    // an ASCENDC_TPL_ number
  std::string tiling_struct;

  // Like "LAYOUT = 1, T = half".
  [[nodiscard]] std::string describe() const;
};

// Nothing if the preprocessed kernel declares no template parameters. Throws Defect if it has no
// instance for the key, and InputError for a declaration that Kiln cannot read.
std::optional<TemplateChoice> decode_template_key(const compiler::Tokens& tokens, uint64_t key);

// Tokens `first` up to `end`, with a space between two words.
std::string spelling_of(const compiler::Tokens& tokens, size_t first, size_t end);
// The value of those tokens, if they are a constant expression of literals and the toolkit's names.
std::optional<uint64_t> constant_of(const compiler::Tokens& tokens, size_t first, size_t end);

}  // namespace kiln::op
