// One pass over the statements. A name that it has not met yet means what it did in the last pass.
#pragma once

#include <map>
#include <set>
#include <unordered_map>

#include "isa/assembler/instruction.h"
#include "isa/assembler/program.h"

namespace kiln::isa {

class Pass : public Scope {
 public:
  // `explains` adds spelling hints to errors, which is worth its cost only in the last pass.
  Pass(const Pass* previous, bool explains);

  void run(const Statement& statement);  // throws SyntaxError
  void finish();
  // Whether the addresses that this pass assumed are those that it found. Ask after placement.
  [[nodiscard]] bool agrees_with(const Pass& previous) const;
  // The program with its symbols, ranges and default kernel.
  [[nodiscard]] Program result() &&;
  [[nodiscard]] Program& program() { return program_; }

  [[nodiscard]] std::optional<Value> find(std::string_view name) const override;
  [[nodiscard]] std::string why_unknown(std::string_view name) const override;
  [[nodiscard]] int64_t tile_address(std::string_view name, int64_t buffer) const override;
  [[nodiscard]] int64_t tile_bytes(std::string_view name) const override;
  [[nodiscard]] uint64_t pc() const override { return section().address + section().bytes; }
  [[nodiscard]] std::optional<Register> find_register(std::string_view text) const override;
  [[nodiscard]] std::string register_hint(std::string_view text) const override;
  [[nodiscard]] uint16_t tile_number(std::string_view name) const override;
  uint64_t store_literal(std::string_view text, unsigned bytes) override;
  uint64_t store_string(std::string_view text) override;

  // For directives.
  [[nodiscard]] const Section& section() const { return program_.sections[current_]; }
  [[nodiscard]] std::optional<size_t> find_section(std::string_view name) const;
  void enter_section(size_t index);
  void push_section() { section_stack_.push_back(current_); }
  void pop_section(std::string_view where);
  void previous_section() { enter_section(last_section_); }

  void define_label(std::string_view name);
  void define_constant(std::string_view name, Value value, bool once);
  void define_alias(std::string_view name, Register target);
  void remove_alias(std::string_view name);
  void declare_tile(const TileRequest& request);
  void declare_kernel(Kernel kernel);
  void mark_global(std::string_view name) { globals_.push_back(name); }
  void mark_function(std::string_view name) { functions_.insert(name); }
  void set_size(std::string_view name, uint64_t bytes) { sizes_[name] = bytes; }

  void emit_data(std::string_view bytes, uint64_t count = 1);
  void emit_code(const Words& words);
  // Without `fill`, code is padded with nops.
  void align(uint64_t alignment, std::optional<char> fill = {});
  void emit_literals();

  // From here on an instruction keeps the room that it had, so that the passes must end.
  bool only_grow = false;
  std::vector<std::string_view> macro_names;

 private:
  struct Definition {
    Value value;                         // of a label, its offset
    std::optional<size_t> section = {};  // none for a constant
    Position position;
  };
  struct Literal {
    uint64_t bits;
    unsigned bytes;
    std::string label;
  };

  [[nodiscard]] std::optional<Value> value_of(const std::string& name) const;
  [[nodiscard]] const Tile* placed_tile(std::string_view name) const;
  void claim(std::string_view name) const;
  void append(Section& target, std::string_view bytes, uint64_t count) const;
  void mark(bool code);
  void instruction(const Statement& statement);
  [[nodiscard]] std::string why_no_instruction(const Statement& statement) const;
  void list_symbols();
  [[nodiscard]] std::optional<Register> named_register(std::string_view name) const;
  [[nodiscard]] std::vector<std::string_view> register_names() const;
  [[nodiscard]] std::string why_parameter_has_no_register(std::string_view name) const;
  size_t begin_name(RegisterName name);
  void end_name(size_t position);
  void name_parameters(const Signature& signature);

  const Pass* previous_;
  bool explains_;
  Program program_;
  const Statement* statement_ = nullptr;
  size_t current_ = kText;
  size_t last_section_ = kText;
  std::vector<size_t> section_stack_;
  std::optional<bool> in_code_;
  std::unordered_map<std::string, Definition> symbols_;
  std::unordered_map<std::string_view, uint32_t> local_counts_;
  std::unordered_map<std::string_view, uint16_t> tiles_;
  // Positions in Program::register_names.
  std::map<std::string, size_t, std::less<>> aliases_;
  std::map<std::string, size_t, std::less<>> parameters_;
  std::vector<std::string_view> globals_;
  std::set<std::string_view> functions_;
  std::map<std::string_view, uint64_t> sizes_;
  std::vector<Literal> literals_;  // waiting for a pool
  std::map<std::tuple<std::string_view, uint64_t, unsigned>, std::string> literal_labels_;
  uint64_t literal_count_ = 0;
  std::string strings_;  // they end .rodata
  std::map<std::string, uint64_t> string_offsets_;
  std::vector<uint32_t> instruction_words_;
};

// False if no directive has this name.
bool run_directive(Pass& pass, const Statement& statement);
std::vector<std::string_view> directive_names();

// The directives that have files of their own.
void declare_tile(Pass& pass, const Statement& statement);
void declare_kernel(Pass& pass, const Statement& statement);

}  // namespace kiln::isa
