// A mark and sweep. A *candidate* is a declaration that may go. All other text is read for the
// names that it *mentions*. A candidate stays once its name and its qualifiers are mentioned, and
// is then read in its turn; so the members of a class are looked at only if the class stays.
#include "tools/compiler/unused.h"

#include <algorithm>
#include <unordered_map>

#include "tools/compiler/markers.h"
#include "tools/compiler/twins.h"

namespace kiln::compiler {
namespace {

// Which mentions keep a declaration.
enum class KeptBy : uint8_t {
  any,
  user,  // a library cannot mean the user's free function or variable, nor can `object.name`
  always,
  never,
};

class Policy {
 public:
  Policy(const Tokens& tokens, const std::vector<Declaration>& declarations, const Rewriting& how)
      : tokens_(tokens),
        twins_(other_sides_twins(tokens, declarations, how)),
        for_host_(how.target == Target::host),
        vendor_library_(how.vendor_library) {
    const auto is_host_function = [&](const Declaration& declared) {
      return declared.body != kNoToken && !declared.in_class &&
             !tokens.in_library(declared.begin) && !has_marker(declared) &&
             !has(declared, "constexpr");
    };
    has_kernel_ = std::ranges::any_of(
        declarations, [&](const Declaration& declared) { return is_kernel(tokens, declared); });
    drops_host_code_ = !for_host_ && how.dialect == Dialect::strict &&
                       std::ranges::any_of(declarations, is_host_function);
  }

  [[nodiscard]] KeptBy of(const Declaration& declared) const {
    if (twins_.contains(declared.begin)) return KeptBy::never;
    if (!can_go(declared)) return KeptBy::always;
    if (for_host_) return host_can_lose(declared) ? KeptBy::any : KeptBy::always;
    if (tokens_.in_library(declared.begin)) return KeptBy::any;
    if (!drops_host_code_ || !is_host_code(declared)) return KeptBy::always;
    if (is_surely_the_hosts(declared)) return KeptBy::never;
    const bool is_free =
        !declared.in_class && !declared.defines_class && declared.qualifiers.empty();
    return is_free ? KeptBy::user : KeptBy::any;
  }

 private:
  [[nodiscard]] bool has(const Declaration& declared, std::string_view word) const {
    return has_specifier(tokens_, declared, word);
  }

  [[nodiscard]] bool has_marker(const Declaration& declared) const {
    const size_t end = declared.defines_class ? declared.end : declared.head_end;
    for (size_t at = declared.begin; at < end; ++at) {
      const bool is_pointer_type = tokens_[at] == "__kiln_gm" && at > declared.parameters;
      if (is_marker(tokens_, at) && !is_pointer_type) return true;
    }
    return false;
  }

  // Not what is used without being named, nor what gives a class its layout.
  [[nodiscard]] bool can_go(const Declaration& declared) const {
    if (declared.name == kNoToken || is_kernel(tokens_, declared)) return false;
    if (tokens_[declared.name] == "operator" && declared.qualifiers.empty()) return false;
    if (declared.in_class && (declared.parameters == kNoToken || has(declared, "typedef") ||
                              has(declared, "using") || tokens_[declared.name - 1] == "~")) {
      return false;
    }
    for (size_t at = declared.begin; at < declared.head_end; ++at) {
      if (is_one_of(tokens_[at], {"virtual", "override", "used"})) return false;
    }
    return true;
  }

  [[nodiscard]] bool is_type(const Declaration& declared) const {
    return has(declared, "using") || has(declared, "typedef") ||
           (declared.parameters == kNoToken &&
            is_one_of(tokens_[declared.specifiers], {"struct", "class", "union"}) &&
            (declared.defines_class || declared.name == declared.specifiers + 1));
  }

  // A table or an inline function. A source with no kernel may be an operator's host side, which
  // needs the tiling classes that the library's variables register.
  [[nodiscard]] bool is_librarys_own(const Declaration& declared) const {
    return vendor_library_ && has_kernel_ &&
           (has(declared, "inline") || has(declared, "static") ||
            (has(declared, "const") && declared.parameters == kNoToken));
  }

  // The bodies of device functions are gone already, apart from those that give a type.
  [[nodiscard]] bool host_can_lose(const Declaration& declared) const {
    if (!tokens_.in_library(declared.begin)) {
      return is_device_only(tokens_, declared) && deduces_its_type(tokens_, declared);
    }
    return is_type(declared) || is_device_function(tokens_, declared) ||
           (!declared.in_class && (has(declared, "constexpr") || is_librarys_own(declared)));
  }

  [[nodiscard]] bool is_host_code(const Declaration& declared) const {
    if (has_marker(declared) || has(declared, "constexpr")) return false;
    if (declared.parameters != kNoToken) return true;
    // A library may be the only one to name a template that the user specialises.
    return declared.template_head == kNoToken && (declared.defines_class || !is_type(declared));
  }

  // Even if device code has a namesake. The vendor's compiler lets no core call an unmarked
  // function, but programs for Kiln's own library may.
  [[nodiscard]] bool is_surely_the_hosts(const Declaration& declared) const {
    if (declared.body == kNoToken || declared.in_class || declared.template_head != kNoToken)
      return false;
    for (size_t at = declared.body; at < declared.end; ++at) {
      if (tokens_.spells(at, "::kiln::launch(") || tokens_[at].starts_with("aclrt")) return true;
    }
    return vendor_library_ &&
           has(declared, "__inline");  // as the rewriter marks what was not inline
  }

  const Tokens& tokens_;
  std::set<size_t> twins_;
  bool for_host_;
  bool vendor_library_;
  bool has_kernel_;
  bool drops_host_code_;
};

class Sweep {
 public:
  Sweep(const Tokens& tokens, const Rewriting& how)
      : tokens_(tokens), declarations_(find_declarations(tokens)), candidate_at_(tokens.size()) {
    const Policy policy(tokens, declarations_, how);
    candidates_.reserve(declarations_.size());
    for (const Declaration& declared : declarations_) {
      const KeptBy kept_by = policy.of(declared);
      if (kept_by == KeptBy::always) continue;
      candidate_at_[declared.begin] = &candidates_.emplace_back(Candidate{&declared, kept_by});
    }
  }

  std::string run() {
    // The language and the standard library call these by themselves.
    for (const char* name : {"begin", "end", "get", "swap", "operator"}) mention(name, KeptBy::any);
    for (const std::string_view text : tokens_.foreign()) read_foreign(text);
    read(0, tokens_.size(), nullptr);
    while (!pending_.empty()) {
      Candidate* candidate = pending_.back();
      pending_.pop_back();
      consider(*candidate);
    }
    Edits edits(tokens_);
    for (const Candidate& candidate : candidates_) {
      if (!candidate.kept) edits.replace(candidate.declared->begin, candidate.declared->end, "");
    }
    return edits.apply();
  }

 private:
  struct Candidate {
    const Declaration* declared;
    KeptBy kept_by;
    bool kept = false;
  };
  struct Name {
    bool mentioned = false;
    std::vector<Candidate*> waiting = {};
  };

  Name& entry(std::string_view name, KeptBy by) { return names_[by == KeptBy::user][name]; }

  void mention(std::string_view word, KeptBy by) {
    Name& name = entry(word, by);
    name.mentioned = true;
    pending_.insert(pending_.end(), name.waiting.begin(), name.waiting.end());
    name.waiting.clear();
  }

  void read(size_t at, size_t end, const Candidate* own) {
    for (; at < end; ++at) {
      if (Candidate* inner = candidate_at_[at]; inner != nullptr && inner != own) {
        pending_.push_back(inner);
        at = inner->declared->end;
      } else if (tokens_[at] == "namespace") {
        // Its name may be a function's too, which this does not keep.
        if (tokens_.is_name(at + 1)) namespaces_.insert(tokens_[++at]);
      } else if (tokens_.is_name(at)) {
        mention(tokens_[at], KeptBy::any);
        const bool is_member = tokens_[at - 1] == "." || tokens_[at - 1] == "->";
        if (!is_member && !tokens_.in_library(at)) mention(tokens_[at], KeptBy::user);
      }
    }
  }

  // A header found through -isystem can use the library too.
  void read_foreign(std::string_view text) {
    const Tokens tokens(text);
    for (size_t at = 0; at < tokens.size(); ++at) {
      if (tokens.is_name(at)) mention(tokens[at], KeptBy::any);
    }
  }

  // Keeps the candidate, or has it wait for the first of its names that is still missing.
  void consider(Candidate& candidate) {
    if (candidate.kept_by == KeptBy::never) return;
    const Declaration& declared = *candidate.declared;
    const auto waits_for = [&](size_t token) {
      if (token != declared.name && namespaces_.contains(tokens_[token])) return false;
      Name& name = entry(tokens_[token], candidate.kept_by);
      if (!name.mentioned) name.waiting.push_back(&candidate);
      return !name.mentioned;
    };
    if (waits_for(declared.name) || std::ranges::any_of(declared.qualifiers, waits_for)) return;
    candidate.kept = true;
    read(declared.begin, declared.end, &candidate);
  }

  const Tokens& tokens_;
  std::vector<Declaration> declarations_;
  std::vector<Candidate> candidates_;
  std::vector<Candidate*> candidate_at_;  // by first token
  std::unordered_map<std::string_view, Name> names_[2];
  std::set<std::string_view> namespaces_;
  std::vector<Candidate*> pending_;
};

}  // namespace

std::string leave_out_unused(std::string_view text, const Rewriting& how) {
  const Tokens tokens(text, how.library);
  return Sweep(tokens, how).run();
}

}  // namespace kiln::compiler
