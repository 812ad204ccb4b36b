#include "tools/compiler/rewrite.h"

#include <fmt/core.h>

#include <algorithm>
#include <unordered_set>

#include "isa/support/error.h"
#include "tools/compiler/declarations.h"

namespace kiln::compiler {
namespace {

constexpr const char* kDeviceOnlyBody = "{ ::kiln::device_only(__func__); }";

struct Cores {
  KernelKind kind = KernelKind::unspecified;
  unsigned aivs = 2;
};

[[noreturn]] void refuse(const Tokens& tokens, size_t at, std::string_view why) {
  throw InputError(fmt::format("{}: error: {}", tokens.place(at), why));
}

bool is_aicore(const Tokens& tokens, size_t at) {
  return tokens[at] == "[" && tokens[at + 1] == "aicore" && tokens[at + 2] == "]";
}

// `table[aicore]` is an ordinary subscript.
bool is_aicore_marker(const Tokens& tokens, size_t at) {
  return is_aicore(tokens, at) &&
         (tokens.is_name(at + 3) || is_one_of(tokens[at + 3], {"{", "~", "::"}) ||
          is_aicore(tokens, at + 3) || tokens.spells(at + 3, "[[") ||
          (tokens[at - 1] == ")" && tokens[at + 3] == "->"));
}

bool is_launch(const Tokens& tokens, size_t at) {
  return tokens.spells(at, "<<<") && tokens[at - 1] != "operator";
}

// Looks among the specifiers, where the markers are.
size_t find_specifier(const Tokens& tokens, const Declaration& declared, std::string_view word) {
  const size_t end = std::min(declared.parameters, declared.head_end);
  for (size_t at = declared.specifiers; at < end; ++at) {
    if (tokens[at] == word) return at;
  }
  return kNoToken;
}

bool has(const Tokens& tokens, const Declaration& declared, std::string_view word) {
  return find_specifier(tokens, declared, word) != kNoToken;
}

bool is_main(const Tokens& tokens, const Declaration& declared) {
  return declared.body != kNoToken && !declared.in_class &&
         tokens[declared.parameters - 1] == "main" && tokens[declared.parameters - 2] != "::";
}

// From __vector__, __cube__ or __mix__ on the kernel, or KERNEL_TASK_TYPE_DEFAULT inside it.
Cores declared_cores(const Tokens& tokens, const Declaration& kernel) {
  for (size_t at = kernel.specifiers; at < tokens.closer(kernel.body); ++at) {
    if (tokens[at] != "__kiln_cores") continue;
    const std::string_view cubes = tokens[at + 2];
    const std::string_view vectors = tokens[at + 4];
    if (cubes == "0" && vectors == "1") return {KernelKind::aiv};
    if (cubes == "1" && vectors == "0") return {KernelKind::aic};
    if (cubes == "1" && vectors == "1") return {KernelKind::mix, 1};
    if (cubes == "1" && vectors == "2") return {KernelKind::mix, 2};
    refuse(tokens, at, "__mix__ takes (1, 2), (1, 1), (1, 0) or (0, 1)");
  }
  return {};
}

class Rewriter {
 public:
  Rewriter(std::string_view text, Target target)
      : tokens_(text), edits_(tokens_), target_(target) {}

  std::string run() {
    for (const Declaration& declared : find_declarations(tokens_)) declaration(declared);
    drop_unused_deduced_bodies();
    for (size_t at = 0; at < tokens_.size(); ++at) at = marker(at);
    // Unrolling gains nothing here, and a macro in the count is not expanded by preprocessing.
    for (const std::string_view pragma : tokens_.pragmas()) {
      if (pragma.starts_with("#pragma unroll")) edits_.replace(pragma, "");
    }
    return edits_.apply();
  }

 private:
  [[nodiscard]] bool has(const Declaration& declared, std::string_view word) const {
    return compiler::has(tokens_, declared, word);
  }

  void declaration(const Declaration& declared) {
    intrinsics_declared_ |= declared.body != kNoToken && has(declared, "get_block_idx");
    if (declared.parameters == kNoToken) {
      variable(declared);
    } else if (declared.body == kNoToken) {
      prototype(declared);
    } else if (tokens_.closer(declared.body) == tokens_.size()) {
      return;
    } else if (has(declared, "__kiln_global")) {
      kernel(declared);
    } else if (!has(declared, "aicore")) {
      if (target_ != Target::host && !declared.in_class) hide_host_function(declared);
    } else if (target_ == Target::host) {
      drop_device_body(declared);
    }
  }

  // `__gm__ int counter;` is one variable for all cores.
  void variable(const Declaration& declared) {
    if (target_ == Target::host || declared.in_class || !has(declared, "__kiln_gm")) return;
    for (const std::string_view word : {"*", "<", "using", "typedef", "const", "constexpr"}) {
      if (has(declared, word)) return;
    }
    edits_.insert_before(declared.specifiers, "__attribute__((section(\".gm\"))) ");
  }

  // The vendor's compiler lets a source declare these again, with another return type.
  void prototype(const Declaration& declared) {
    const size_t name = declared.parameters - 1;
    if (!declared.in_class && intrinsics_declared_ && name > declared.specifiers &&
        is_one_of(tokens_[name], {"get_block_idx", "get_block_num", "get_subblockid"})) {
      edits_.replace(declared.begin, declared.head_end, "");
    }
  }

  // Clang still instantiates the kernels that it launches, but generates no code for it.
  void hide_host_function(const Declaration& declared) {
    const bool is_template =
        declared.template_head != kNoToken && tokens_[declared.template_head + 1] != ">";
    if (is_template || has(declared, "inline")) return;
    edits_.insert_before(declared.specifiers, "inline ");
    if (!is_main(tokens_, declared)) return;
    edits_.replace(declared.parameters - 1, declared.parameters - 1, "__kiln_main");
    edits_.insert_before(tokens_.closer(declared.body), "return 0; ");
  }

  void drop_device_body(const Declaration& declared) {
    const size_t close = tokens_.closer(declared.parameters);
    bool deduced = has(declared, "auto") || has(declared, "decltype");
    for (size_t at = close; at < declared.body; ++at) deduced &= tokens_[at] != "->";
    if (has(declared, "constexpr") || has(declared, "__kiln_host")) return;
    if (deduced) {
      if (tokens_.is_name(declared.parameters - 1)) deduced_.push_back(declared);
      return;
    }
    replace_body(declared, declared.constructs_or_destroys ? "{}" : kDeviceOnlyBody);
  }

  void replace_body(const Declaration& function, std::string text) {
    edits_.replace(function.body, tokens_.closer(function.body), std::move(text));
    replaced_bodies_.push_back(function.body);
  }

  // The host needs the body of an `auto` device function only to learn its type, so only if what
  // the host keeps names the function. Other bodies may use names that exist only for the cores.
  void drop_unused_deduced_bodies() {
    if (deduced_.empty()) return;
    std::vector<bool> hidden(tokens_.size());
    for (const size_t body : replaced_bodies_) hidden[body] = true;
    for (const Declaration& function : deduced_) {
      hidden[function.parameters - 1] = hidden[function.body] = true;
    }
    std::unordered_set<std::string_view> named;
    const auto read = [&](size_t at, size_t end) {
      for (; at < end; ++at) {
        if (hidden[at]) {
          at = tokens_.closer(at);
        } else if (tokens_.is_name(at)) {
          named.insert(tokens_[at]);
        }
      }
    };
    const auto keep_if_named = [&](const Declaration& function) {
      if (!named.contains(tokens_[function.parameters - 1])) return false;
      read(function.body + 1, tokens_.closer(function.body));
      return true;
    };
    read(0, tokens_.size());
    while (std::erase_if(deduced_, keep_if_named) != 0) {
    }
    for (const Declaration& function : deduced_) replace_body(function, kDeviceOnlyBody);
  }

  // Gives each one a name, if it has none.
  std::vector<std::pair<std::string, bool>> name_parameters(size_t open, size_t close) {
    std::vector<std::pair<std::string, bool>> names;
    for (const Parameter& parameter : find_parameters(tokens_, open, close)) {
      std::string name(tokens_[parameter.name]);
      if (name.empty()) {
        name = fmt::format("{}{}", tokens_[open] == "<" ? "Unnamed" : "unnamed", names.size());
        edits_.insert_before(parameter.end, " " + name);
      }
      names.emplace_back(name, parameter.pack);
    }
    return names;
  }

  // The kernel's name with its template arguments, as its own body can spell it.
  std::string own_name(const Declaration& kernel) {
    size_t first = kernel.parameters - 1;
    if (tokens_[first] == ">") {  // an explicit specialisation
      while (first > kernel.specifiers &&
             (tokens_[first + 1] != "<" ||
              closing_angle(tokens_, first + 1) + 1 != kernel.parameters)) {
        --first;
      }
    }
    std::string name;
    for (size_t at = first; at < kernel.parameters; ++at) {
      if (tokens_[at] != "__kiln_gm") name += fmt::format("{} ", tokens_[at]);
    }
    if (kernel.template_head == kNoToken) return name;
    std::string arguments;
    const size_t close = closing_angle(tokens_, kernel.template_head);
    for (const auto& [argument, pack] : name_parameters(kernel.template_head, close)) {
      arguments +=
          fmt::format("{}{}{}", arguments.empty() ? "" : ", ", argument, pack ? "..." : "");
    }
    return arguments.empty() ? name : fmt::format("{}<{}>", name, arguments);
  }

  void kernel(const Declaration& kernel) {
    if (kernel.in_class) refuse(tokens_, kernel.parameters, "a kernel cannot be a class member");
    std::string names;
    std::string values;
    std::string types;
    for (const auto& [name, pack] :
         name_parameters(kernel.parameters, tokens_.closer(kernel.parameters))) {
      names += name + " ";
      values += fmt::format(", {}{}", name, pack ? "..." : "");
      types += fmt::format("{}decltype({}){}", types.empty() ? "" : ", ", name, pack ? "..." : "");
    }
    if (target_ == Target::host) {
      replace_body(
          kernel,
          fmt::format("{{ ::kiln::stage(__kiln_module(), __PRETTY_FUNCTION__{}); }}", values));
      return;
    }
    const Cores cores = declared_cores(tokens_, kernel);
    edits_.insert_before(find_specifier(tokens_, kernel, "__kiln_global"),
                         "__attribute__((used)) ");
    edits_.insert_after(
        kernel.body,
        fmt::format(" __attribute__((used, nodebug, section(\".kiln.kernels\"))) static const auto "
                    "__kiln_kernel = ::kiln::Entry<{}>::template describe<{}>(__func__, "
                    "__PRETTY_FUNCTION__, \"{}\", {}, {}); __attribute__((nodebug)) const "
                    "::kiln::KernelScope __kiln_scope({});",
                    types, own_name(kernel), names, index_of(cores.kind), cores.aivs, cores.aivs));
    adopt_workspace(kernel);
  }

  // The parameter marked __kfc_workspace__ is the library's workspace.
  void adopt_workspace(const Declaration& kernel) {
    size_t at = kernel.parameters;
    for (const Parameter& parameter : find_parameters(tokens_, at, tokens_.closer(at))) {
      for (; at < parameter.end; ++at) {
        if (tokens_[at] != "__kiln_workspace" || parameter.name == kNoToken) continue;
        edits_.insert_after(kernel.body, fmt::format(" ::SetSysWorkSpacePtr((uint8_t*){});",
                                                     tokens_[parameter.name]));
      }
    }
  }

  // `kernel<<<a, b, c>>>(x)` becomes `kernel(x), launch(a, b, c)`: the call stages the arguments.
  size_t launch(size_t open) {
    size_t close = open + 3;
    while (!tokens_.spells(close, ">>>") || tokens_[close + 3] != "(") {
      if (is_one_of(tokens_[close], {";", ")", "}", ""})) {
        refuse(tokens_, open, "a launch has the form kernel<<<blocks, nullptr, stream>>>(...)");
      }
      close = tokens_.closer(close) + 1;
    }
    std::string configuration;
    for (size_t at = open + 3; at < close; ++at) {
      if (tokens_[at] != "__kiln_gm") configuration += tokens_[at];
      if (tokens_[at].end() != tokens_[at + 1].begin()) configuration += ' ';
    }
    std::ranges::replace(configuration, '\n', ' ');
    edits_.replace(open, close + 2, "");
    edits_.insert_after(tokens_.closer(close + 3),
                        fmt::format(", ::kiln::launch({})", configuration));
    return close + 2;
  }

  // The vendor's own assembly that libraries use: one statement with one "l" operand.
  void vendor_assembly(size_t keyword) {
    const size_t open = keyword + (tokens_[keyword + 1] == "(" ? 1 : 2);
    const size_t close = tokens_.closer(open);
    size_t operand = open + 2;
    while (is_one_of(tokens_[operand], {":", "::"})) ++operand;
    if (!tokens_[operand].ends_with("l\"") || tokens_.closer(operand + 1) + 1 != close) return;
    std::string code(tokens_[open + 1]);
    std::erase_if(code, [](char c) { return c == ' ' || c == '\t'; });
    constexpr std::pair<const char*, const char*> kMeanings[] = {
        {"\"MOVEMASKMASK[0],%0", "::kiln::assembly::move_mask<0>("},
        {"\"MOVEMASKMASK[1],%0", "::kiln::assembly::move_mask<1>("},
        {"\"MOV%0,SYS_CNT", "::kiln::assembly::read_counter("},
        {"\"MOV%0,PC", "::kiln::assembly::read_pc("},
    };
    for (const auto& [instruction, call] : kMeanings) {
      if (code.starts_with(instruction)) edits_.replace(keyword, operand, call);
    }
  }

  // `pipe.InitBuffer(queue, ...)` tells the checker the name of `queue`.
  void name_buffer(size_t open) {
    std::string name;
    size_t end = open + 1;
    for (; tokens_.is_name(end) || is_one_of(tokens_[end], {".", "->", "["});
         end = tokens_.closer(end) + 1) {
      name += tokens_[end] == "[" ? "[]" : tokens_[end];
    }
    if (name.empty() || tokens_[end] != "," || name.find('\'') != std::string::npos) return;
    edits_.insert_after(open, "::kiln::named(");
    edits_.insert_before(end, fmt::format(", \"{}\")", name));
  }

  // Notes the name in `__ubuf__ T* name`.
  void note_ub_pointer(size_t attribute) {
    if (!tokens_.spells(attribute, "__attribute__((address_space(1)))")) return;
    size_t at = tokens_.closer(attribute + 1) + 1;
    while (tokens_.is_name(at) || tokens_[at] == "::") ++at;
    if (tokens_[at] == "*" && tokens_.is_name(at + 1)) ub_pointers_.insert(tokens_[at + 1]);
  }

  // A class's operator= cannot be called on an object in UB, and fp8 elements are classes here. So
  // the target of `p[i] = x;`, `*p = x;` or `*(p + i) = x;` goes through assignable().
  void assignment_to_ub(size_t first) {
    const bool starred = tokens_[first] == "*";
    const size_t last = tokens_.closer(first + 1);
    if (tokens_[last + 1] != "=" || is_one_of(tokens_[last + 2], {"=", "{"})) return;
    const size_t pointer = !starred ? first : first + (tokens_[first + 1] == "(" ? 2 : 1);
    if ((!starred && tokens_[first + 1] != "[") || !ub_pointers_.contains(tokens_[pointer])) return;
    edits_.insert_before(first, "::kiln::assignable(");
    edits_.insert_after(last, ")");
  }

  // The names that `TYPE a[N], b{};` declares; none if the statement has another form.
  [[nodiscard]] std::vector<size_t> plain_declarators(size_t at) const {
    while (tokens_.is_name(at) || is_one_of(tokens_[at], {"::", "<"})) {
      at = (tokens_[at] == "<" ? closing_angle(tokens_, at) : at) + 1;
    }
    std::vector<size_t> names;
    for (; tokens_.is_name(at - 1); at += 2) {
      names.push_back(at - 1);
      if (tokens_[at] == "{" && tokens_[at + 1] == "}") {
        at += 2;
      } else if (tokens_[at] != "[" || tokens_[at + 1] == "]") {
        break;
      }
      while (tokens_[at] == "[") at = tokens_.closer(at) + 1;
      if (tokens_[at] == ";") return names;
      if (tokens_[at] != ",") break;
    }
    return {};
  }

  // Clang cannot place `__ubuf__ T a[N];`, so this becomes a type and a reference; see
  // firmware/include/kiln/arrays.h.
  void on_chip_variables(size_t attribute) {
    if (!tokens_.spells(attribute, "__attribute__((address_space(") ||
        tokens_[attribute + 5].size() != 1) {
      return;
    }
    const size_t first = attribute - (tokens_[attribute - 1] == "static" ? 1 : 0);
    if (!is_one_of(tokens_[first - 1], {";", "{", "}"})) return;
    const std::vector<size_t> names = plain_declarators(tokens_.closer(attribute + 1) + 1);
    if (names.empty()) return;
    if (first != attribute) edits_.replace(first, first, "");
    edits_.insert_before(attribute, "typedef ");
    std::string references;
    for (const size_t name : names) {
      edits_.insert_before(name, "__kiln_type_of_");
      if (tokens_[name + 1] == "{") edits_.replace(name + 1, name + 2, "");
      references +=
          fmt::format(" {1}auto& {0} = ::kiln::on_chip<__kiln_type_of_{0}>([] {{}}, \"{0}\");",
                      tokens_[name], first != attribute ? "static " : "");
    }
    size_t end = names.back();
    while (tokens_[end] != ";") end = tokens_.closer(end) + 1;
    edits_.insert_after(end, references);
  }

  // `struct Trait<__gm__ T>` must differ from its primary template.
  [[nodiscard]] bool specialises_on_gm(size_t at) const {
    return tokens_[at - 1] == "<" && is_one_of(tokens_[at - 3], {"struct", "class"}) &&
           tokens_[at - 4] == ">" && tokens_[at - 5] != "<" && tokens_[at + 2] == ">";
  }

  // Gives the marker's last token.
  size_t marker(size_t at) {
    const std::string_view token = tokens_[at];
    size_t last = at;
    const char* text = "";
    if (is_launch(tokens_, at)) return launch(at);
    if (target_ != Target::host && token == "InitBuffer" && tokens_[at + 1] == "(" &&
        is_one_of(tokens_[at - 1], {".", "->"})) {
      name_buffer(at + 1);
    }
    if (target_ != Target::host) {
      if (token == "__attribute__") {
        note_ub_pointer(at);
        on_chip_variables(at);
      }
      if (is_one_of(tokens_[at - 1], {";", "{", "}", "else"}) ||
          (tokens_[at - 1] == ")" && token != "*")) {
        assignment_to_ub(at);
      }
    }
    if (is_one_of(token, {"asm", "__asm__"})) vendor_assembly(at);
    if (is_aicore_marker(tokens_, at)) {
      last = at + 2;
    } else if (token == "__kiln_cores") {
      last = tokens_.closer(at + 1);
    } else if (token == "__kiln_mixed") {
      text = target_ == Target::both_core_kinds ? "true" : "false";
    } else if (token == "__kiln_gm") {
      if (specialises_on_gm(at)) text = "__attribute__((address_space(12)))";
    } else if (!is_one_of(token, {"__kiln_global", "__kiln_host", "__kiln_workspace"})) {
      return at;
    }
    edits_.replace(at, last, text);
    return last;
  }

  Tokens tokens_;
  Edits edits_;
  Target target_;
  bool intrinsics_declared_ = false;
  std::vector<Declaration> deduced_;  // device functions whose bodies the host may need
  std::vector<size_t> replaced_bodies_;
  std::unordered_set<std::string_view> ub_pointers_;  // in any scope
};

}  // namespace

Survey survey(std::string_view preprocessed) {
  const Tokens tokens(preprocessed);
  Survey found;
  for (const Declaration& declared : find_declarations(tokens)) {
    found.has_main |= is_main(tokens, declared);
    if (declared.body != kNoToken && has(tokens, declared, "__kiln_global")) {
      found.kernels.push_back(declared_cores(tokens, declared).kind);
    }
  }
  for (size_t at = 0; at < tokens.size(); ++at) {
    found.launches |= is_launch(tokens, at);
    found.has_markers |= is_aicore_marker(tokens, at) || tokens[at].starts_with("__kiln_");
  }
  return found;
}

std::string rewrite(std::string_view preprocessed, Target target) {
  return Rewriter(preprocessed, target).run();
}

}  // namespace kiln::compiler
