// Gives the items of one run of a case their values. Names are computed when first needed, and
// kept unless they depend on the state of a session.
#pragma once

#include <map>

#include "tools/cases/case_file.h"
#include "tools/cases/reference/evaluate.h"
#include "tools/run/plan.h"

namespace kiln::cases {

using reference::Value;

// What `device` and `index` stand for.
struct At {
  unsigned device = 0;
  std::optional<uint64_t> index = {};
};

struct CaseArgument {
  enum class Kind : uint8_t { buffer, scalar, structure };

  const Item* item = nullptr;
  std::string name;
  Kind kind = Kind::buffer;
};

class Environment {
 public:
  explicit Environment(CaseRun run);

  void set_machine(std::string family, unsigned devices);
  // For address(), and once the session has `finished`, for final() and `cycles`.
  void bind(run::Session& session, bool finished);

  [[nodiscard]] const CaseRun& run() const { return run_; }
  [[nodiscard]] const Item& settings() const { return *run_.settings; }
  // An empty [[launch]], for a case that lists none.
  [[nodiscard]] const Item& only_launch() const { return only_launch_; }
  [[nodiscard]] unsigned devices() const { return devices_; }
  [[nodiscard]] const std::vector<CaseArgument>& arguments() const { return arguments_; }

  // A number, an expression, or a list of those. Generators are seeded by `salt`.
  Value value(const Item& item, At at = {}, const tensor::Shape* shape = nullptr,
              std::string_view salt = {});
  // For a comparison of two numbers, both of them, as ": 3 < 2". Else empty.
  std::string sides_of(const Item& item, At at);
  uint64_t size(const Item& item, At at = {});
  double number(const Item& item, At at = {});
  // With each {EXPRESSION} replaced.
  std::string text(const Item& item, At at = {});
  std::vector<std::string> texts(std::span<const Item> items, At at = {});
  // Of the member `key` of a table, if it has one.
  std::optional<uint64_t> size_of(const Item& table, std::string_view key, At at = {});
  std::string text_of(const Item& table, std::string_view key, At at = {});
  bool is_set(const Item& table, std::string_view key, bool otherwise = false);

  // Throws InputError if there is no such argument, or it is not a buffer.
  size_t buffer_named(const std::string& name) const;
  uint64_t address(size_t argument, unsigned device);
  const tensor::Spec& spec(size_t argument);
  void fill(size_t argument, unsigned device, std::span<std::byte> content);
  tensor::Golden golden(size_t argument, unsigned device);

  // An argument of any kind, as the kernel gets it.
  emu::Argument pass(size_t argument, At at);
  // From "TYPE:EXPRESSION".
  emu::Argument typed_scalar(const Item& item, At at);

 private:
  class View;
  struct Kept {
    Value value;
    bool unsettled = false;
  };

  Value kept(const std::string& name, At at, const std::function<Value()>& compute);
  std::optional<Value> find(const std::string& name, At at);
  Value query(const std::string& function, const std::string& name, At at);
  Value evaluate(const Item& item, std::string_view expression, At at);

  tensor::Spec work_out_spec(size_t argument);
  Value fitted(size_t argument, std::string_view key, unsigned device);
  Value initial(size_t argument, At at);
  std::vector<std::byte> stored_file(size_t argument, const Item& path, unsigned device);
  std::vector<std::byte> structure(size_t argument, At at);
  emu::Argument scalar(const std::string& type, const Item& value, At at);

  CaseRun run_;
  Item only_launch_;
  std::vector<CaseArgument> arguments_;
  std::string family_;
  unsigned devices_ = 1;
  uint64_t data_seed_ = 0;
  run::Session* session_ = nullptr;
  bool finished_ = false;

  std::map<std::string, Kept> kept_;
  std::map<size_t, tensor::Spec> specs_;
  std::vector<std::string> pending_;  // the names being computed, outermost first
  bool unsettled_ = false;            // whether the innermost has used the session's state
};

}  // namespace kiln::cases
