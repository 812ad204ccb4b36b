#include "tools/compiler/rewrite.h"

#include "tools/compiler/contexts.h"
#include "tools/compiler/debug_build.h"
#include "tools/compiler/entries.h"
#include "tools/compiler/hooks.h"
#include "tools/compiler/markers.h"
#include "tools/compiler/ssbuf.h"
#include "tools/compiler/statements.h"
#include "tools/compiler/unused.h"

namespace kiln::compiler {
namespace {

bool is_template(const Tokens& tokens, const Declaration& declared) {
  return declared.template_head != kNoToken && tokens[declared.template_head + 1] != ">";
}

bool is_exported(const Tokens& tokens, const Declaration& function) {
  for (const std::string_view word : {"inline", "__inline__", "static", "constexpr"}) {
    if (has_specifier(tokens, function, word)) return false;
  }
  return is_device_function(tokens, function) && !function.in_class &&
         !tokens.in_library(function.begin) && !is_template(tokens, function);
}

// The first step of rewriting: what definitions and statements need added or taken away.
class Rewriter {
 public:
  Rewriter(std::string_view text, const Rewriting& how)
      : tokens_(text, how.library),
        edits_(tokens_),
        how_(how),
        entries_(tokens_, edits_, how),
        contexts_(tokens_, edits_, how.pure_simt) {}

  std::string run() {
    const std::vector<Declaration> declarations = find_declarations(tokens_);
    for (const Declaration& declared : declarations) {
      declaration(declared);
      if (how_.target != Target::host) contexts_.enter(declared);
    }
    apply_hooks(tokens_, declarations, edits_);
    rewrite_statements(tokens_, how_.target, edits_);
    if (how_.target != Target::host) move_ssbuf_casts(tokens_, edits_);
    return edits_.apply();
  }

 private:
  [[nodiscard]] bool has(const Declaration& declared, std::string_view word) const {
    return has_specifier(tokens_, declared, word);
  }

  void declaration(const Declaration& declared) {
    intrinsics_declared_ |= declared.body != kNoToken && tokens_[declared.name] == "get_block_idx";
    if (declared.parameters == kNoToken) {
      merge_library_variable(declared);
      if (how_.target != Target::host) share_gm_variable(declared);
    } else if (declared.body == kNoToken) {
      drop_intrinsic_prototype(declared);
    } else if (declared.end == tokens_.size()) {
      return;
    } else if (is_kernel(tokens_, declared)) {
      entries_.write(declared);
    } else if (how_.target == Target::host) {
      if (is_device_only(tokens_, declared)) drop_device_body(declared);
    } else if (!is_device_function(tokens_, declared) && !declared.in_class) {
      hide_host_function(declared);
    }
  }

  // The vendor's headers define these with no `inline`, and its linker keeps one of each.
  void merge_library_variable(const Declaration& declared) {
    if (tokens_.in_library(declared.begin) && tokens_.spells(declared.begin, "[[") &&
        is_one_of(tokens_[declared.begin + 2], {"block_local", "workgroup_local"}) &&
        !has(declared, "inline") && !has(declared, "extern") && !has(declared, "static")) {
      edits_.insert_before(declared.specifiers, "inline ");
    }
  }

  // `__gm__ int counter;` is one variable for all cores, and transfers can read a `__gm__` table.
  void share_gm_variable(const Declaration& declared) {
    if (!has(declared, "__kiln_gm") || (declared.in_class && !has(declared, "static"))) return;
    for (const std::string_view word : {"*", "&", "<", "using", "typedef"}) {
      if (has(declared, word)) return;
    }
    const bool is_constant = has(declared, "const") || has(declared, "constexpr");
    const std::string section = is_constant ? ".gm.constants" : ".gm";
    edits_.insert_before(declared.specifiers, "__attribute__((section(\"" + section + "\"))) ");
  }

  // The vendor's compiler lets a source declare these again, with another return type.
  void drop_intrinsic_prototype(const Declaration& declared) {
    if (intrinsics_declared_ && !declared.in_class && declared.name > declared.specifiers &&
        is_one_of(tokens_[declared.name], {"get_block_idx", "get_block_num", "get_subblockid"})) {
      edits_.replace(declared.begin, declared.end, "");
    }
  }

  // Clang generates code for an inline function only if a kernel calls it.
  void hide_host_function(const Declaration& declared) {
    if (is_template(tokens_, declared) || has(declared, "inline")) return;
    edits_.insert_before(declared.specifiers, "__inline ");
    if (tokens_[declared.name] != "main" || !declared.qualifiers.empty()) return;
    edits_.replace(declared.name, declared.name, "__kiln_main");
    edits_.insert_before(declared.end, "return 0; ");
  }

  void drop_device_body(const Declaration& declared) {
    if (deduces_its_type(tokens_, declared)) return;
    if (tokens_.in_library(declared.begin) && tokens_[declared.name] == "printf")
      return print_on_host(declared);
    // The host's `__gm__` parameters of a device function do not convert to its members' types.
    const size_t close = tokens_.closer(declared.parameters);
    if (how_.vendor_library && declared.constructs_or_destroys && tokens_[close + 1] == ":" &&
        tokens_.joined(declared.parameters, close).find("__kiln_gm") != std::string::npos) {
      return edits_.replace(declared.in_class ? close + 1 : declared.begin, declared.end, ";");
    }
    edits_.replace(declared.body, declared.end,
                   declared.constructs_or_destroys ? "{}" : "{ ::kiln::device_only(__func__); }");
  }

  // After `using namespace AscendC`, the host's own calls fit the library's template best.
  void print_on_host(const Declaration& function) {
    std::string arguments;
    for (const NamedParameter& parameter : name_parameters(tokens_, function.parameters, edits_)) {
      arguments += (arguments.empty() ? "" : ", ") + parameter.expanded();
    }
    edits_.replace(function.body, function.end, "{ __builtin_printf(" + arguments + "); }");
  }

  Tokens tokens_;
  Edits edits_;
  const Rewriting& how_;
  Entries entries_;
  Contexts contexts_;
  bool intrinsics_declared_ = false;
};

}  // namespace

Survey survey(std::string_view preprocessed, const std::vector<std::string>& library) {
  const Tokens tokens(preprocessed, library);
  Survey found;
  for (const Declaration& declared : find_declarations(tokens)) {
    if (declared.body == kNoToken) continue;
    if (!is_kernel(tokens, declared)) {
      found.exports |= is_exported(tokens, declared);
      continue;
    }
    found.kernels.push_back(declared_cores(tokens, declared));
    found.has_template_kernel |= is_template(tokens, declared);
  }
  for (size_t at = 0; at < tokens.size(); ++at) {
    found.launches |= is_launch(tokens, at);
    found.has_markers = found.has_markers || is_marker(tokens, at);
  }
  return found;
}

std::string rewrite(std::string_view preprocessed, const Rewriting& how) {
  const std::string text =
      replace_markers(leave_out_unused(Rewriter(preprocessed, how).run(), how), how);
  return how.for_debugging ? with_user_code_unoptimised(text) : text;
}

}  // namespace kiln::compiler
