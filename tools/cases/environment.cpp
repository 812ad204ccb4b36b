// Names and expressions. environment_arguments.cpp has the rest of the class.
#include "tools/cases/environment.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "isa/support/text.h"
#include "tools/cases/reference/functions.h"
#include "tools/run/session.h"

namespace kiln::cases {
namespace {

constexpr size_t kMaxPendingNames = 48;

reference::Node node_of(const Item& item) {
  using Kind = reference::Node::Kind;
  if (item.kind == Item::Kind::table) item.fail("expected a number, a list or an expression");
  if (item.kind == Item::Kind::text) return reference::parse_expression(item.text);
  reference::Node node{item.kind == Item::Kind::list ? Kind::list : Kind::number, item.number};
  for (const Item& part : item.items) node.children.push_back(node_of(part));
  return node;
}

CaseArgument::Kind kind_of(const Item& item) {
  const bool structure = item.has("fields") || item.has("struct");
  const Item* in_gm = item.find("in_gm");
  if (in_gm != nullptr && in_gm->kind != Item::Kind::number) in_gm->fail("expected true or false");
  if (item.has("value")) {
    item.allow_keys("name type value");
    return CaseArgument::Kind::scalar;
  }
  if (structure) item.allow_keys(item.has("fields") ? "name fields in_gm" : "name struct in_gm");
  if (structure && (in_gm == nullptr || in_gm->number == 0)) return CaseArgument::Kind::structure;
  for (const auto& [first, second] :
       {std::pair("init", "file"), std::pair("bytes", "shape"), std::pair("bytes", "type"),
        std::pair("expect", "expect_file")}) {
    if (item.has(first) && item.has(second)) {
      item.fail(fmt::format("give '{}' or '{}', not both", first, second));
    }
  }
  return CaseArgument::Kind::buffer;
}

}  // namespace

class Environment::View final : public reference::Scope {
 public:
  View(Environment& environment, At at) : environment_(environment), at_(at) {}

  std::optional<Value> find(const std::string& name) override {
    return environment_.find(name, at_);
  }

  [[nodiscard]] std::vector<std::string_view> names() const override {
    std::vector<std::string_view> names{"chip", "device", "devices", "cycles"};
    for (const Item& param : environment_.run_.params.items) names.emplace_back(param.key);
    for (const CaseArgument& argument : environment_.arguments_) names.emplace_back(argument.name);
    if (const Item* lets = environment_.settings().find("let")) {
      for (const Item& let : lets->items) names.emplace_back(let.key);
    }
    return names;
  }

  Value query(const std::string& function, const std::string& name,
              const std::optional<Value>& device) override {
    At at = at_;
    if (device) {
      at.device = static_cast<unsigned>(
          reference::checked_index(device->integer(), environment_.devices_, "device"));
    }
    return environment_.query(function, name, at);
  }

 private:
  Environment& environment_;
  At at_;
};

Environment::Environment(CaseRun run) : run_(std::move(run)), family_(run_.chip) {
  only_launch_.file = settings().file;
  only_launch_.line = settings().line;
  const Item* lets = settings().find("let");
  for (const Item& item : settings().each("arg")) {
    const std::string name =
        item.has("name") ? item.need("name").as_text() : fmt::format("arg{}", arguments_.size());
    const CaseArgument::Kind kind = kind_of(item);
    const bool hidden = run_.params.has(name) || (lets != nullptr && lets->has(name));
    if (std::ranges::count(arguments_, name, &CaseArgument::name) != 0 ||
        (hidden && kind == CaseArgument::Kind::buffer)) {
      item.fail(fmt::format("the name '{}' is taken by another argument, a param or a let", name));
    }
    arguments_.push_back({&item, name, kind});
  }
  data_seed_ = size_of(settings(), "data_seed").value_or(0);
}

void Environment::set_machine(std::string family, unsigned devices) {
  family_ = std::move(family);
  devices_ = devices;
  kept_.clear();
  specs_.clear();
}

void Environment::bind(run::Session& session, bool finished) {
  session_ = &session;
  finished_ = finished;
  std::erase_if(kept_, [](const auto& entry) { return entry.second.unsettled; });
}

Value Environment::kept(const std::string& name, At at, const std::function<Value()>& compute) {
  const std::string key = fmt::format("{} {} {}", name, at.device, at.index.value_or(UINT64_MAX));
  if (!kept_.contains(key)) {
    if (std::ranges::count(pending_, key) != 0) {
      throw InputError(fmt::format("'{}' depends on itself", name));
    }
    if (pending_.size() == kMaxPendingNames) {
      throw InputError(fmt::format("names depend on each other over {} deep", kMaxPendingNames));
    }
    pending_.push_back(key);
    const bool outer = std::exchange(unsettled_, false);
    try {
      Value computed = compute();
      kept_[key] = {std::move(computed), std::exchange(unsettled_, outer)};
    } catch (...) {
      pending_.pop_back();
      throw;
    }
    pending_.pop_back();
  }
  const Kept& found = kept_.at(key);
  unsettled_ |= found.unsettled;
  return found.value;
}

std::optional<Value> Environment::find(const std::string& name, At at) {
  if (const Item* param = run_.params.find(name)) {
    if (param->kind == Item::Kind::text) return Value(param->text);
    return kept(name, {}, [&] { return value(*param); });
  }
  if (const Item* lets = settings().find("let"); lets != nullptr && lets->has(name)) {
    return kept(name, at, [&] { return value(lets->need(name), at, nullptr, name); });
  }
  const auto argument = std::ranges::find(arguments_, name, &CaseArgument::name);
  const bool built_in = name == "device" || name == "devices" || (name == "index" && at.index);
  if (argument != arguments_.end() && (argument->kind == CaseArgument::Kind::buffer || !built_in)) {
    const auto index = static_cast<size_t>(argument - arguments_.begin());
    return kept(name, at, [&] { return initial(index, at); });
  }
  if (name == "chip") return Value(family_);
  if (name == "device") return Value(at.device);
  if (name == "devices") return Value(devices_);
  if (name == "index" && at.index) return Value(static_cast<double>(*at.index));
  if (name != "cycles" || !finished_) return std::nullopt;
  unsettled_ = true;
  return Value(static_cast<double>(session_->machine().now()));
}

Value Environment::query(const std::string& function, const std::string& name, At at) {
  if (function == "load") {
    const tensor::TensorFile file(run_.resolve(name));
    if (!file.header()) throw InputError("load takes a .npy file");
    return {file.header()->shape, file.read_numbers(Type::f32)};
  }
  if (function == "address")
    return Value(static_cast<double>(address(buffer_named(name), at.device)));
  if (function == "final") {
    const size_t argument = buffer_named(name);
    if (!finished_) throw InputError("final() is known only in `expect`, `where` and `assert`");
    unsettled_ = true;
    const auto content = session_->content(*session_->buffer_of(argument, at.device));
    return {spec(argument).shape, tensor::decode(spec(argument), content)};
  }
  const auto on = [&](unsigned device) {
    View view(*this, {device, at.index});
    return reference::evaluate({.kind = reference::Node::Kind::name, .text = name}, view);
  };
  if (function == "peer") return on(at.device);
  std::vector<Value> parts;
  for (unsigned device = 0; device < devices_; ++device) parts.push_back(on(device));
  return reference::stack(parts, 0);
}

Value Environment::value(const Item& item, At at, const tensor::Shape* shape,
                         std::string_view salt) {
  uint64_t seed = scramble(scramble(data_seed_) + at.device);
  for (const char c : salt.empty() ? item.key : salt)
    seed = scramble(seed + static_cast<uint8_t>(c));
  View view(*this, at);
  return item.blame([&] { return reference::evaluate(node_of(item), view, shape, seed); });
}

std::string Environment::sides_of(const Item& item, At at) {
  const reference::Node node = node_of(item);
  if (node.children.size() != 2 || node.text.find_first_of("<=>") == std::string::npos) return "";
  View view(*this, at);
  const Value left = reference::evaluate(node.children[0], view);
  const Value right = reference::evaluate(node.children[1], view);
  if (left.rank() != 0 || right.rank() != 0) return "";
  return fmt::format(": {:.6g} {} {:.6g}", left.numbers()[0], node.text, right.numbers()[0]);
}

Value Environment::evaluate(const Item& item, std::string_view expression, At at) {
  Item part = item;
  part.text = expression;
  return value(part, at);
}

uint64_t Environment::size(const Item& item, At at) {
  return item.blame([&] { return value(item, at).size(); });
}

double Environment::number(const Item& item, At at) {
  return item.blame([&] { return value(item, at).number(); });
}

std::string Environment::text(const Item& item, At at) {
  std::string result;
  for (std::string_view rest = item.as_text(); !rest.empty();) {
    size_t used = rest.starts_with("{{") || rest.starts_with("}}") ? 2 : 1;
    if (used == 1 && rest[0] == '{') {
      const size_t end = rest.find('}');
      if (end == std::string_view::npos) item.fail("a '{' is not closed; write {{ for a brace");
      result += item.blame([&] { return evaluate(item, rest.substr(1, end - 1), at).to_string(); });
      used = end + 1;
    } else {
      result += rest[0];
    }
    rest.remove_prefix(used);
  }
  return result;
}

std::vector<std::string> Environment::texts(std::span<const Item> items, At at) {
  std::vector<std::string> result;
  for (const Item& item : items) result.push_back(text(item, at));
  return result;
}

std::optional<uint64_t> Environment::size_of(const Item& table, std::string_view key, At at) {
  return table.has(key) ? std::optional(size(table.need(key), at)) : std::nullopt;
}

std::string Environment::text_of(const Item& table, std::string_view key, At at) {
  return table.has(key) ? text(table.need(key), at) : "";
}

bool Environment::is_set(const Item& table, std::string_view key, bool otherwise) {
  return table.has(key) ? number(table.need(key)) != 0 : otherwise;
}

size_t Environment::buffer_named(const std::string& name) const {
  std::vector<std::string_view> names;
  for (size_t i = 0; i < arguments_.size(); ++i) {
    if (arguments_[i].kind != CaseArgument::Kind::buffer) continue;
    if (arguments_[i].name == name) return i;
    names.emplace_back(arguments_[i].name);
  }
  throw InputError(fmt::format("no buffer is named '{}'{}", name, did_you_mean(name, names)));
}

// Before there is a session, only the shapes of values matter.
uint64_t Environment::address(size_t argument, unsigned device) {
  if (session_ != nullptr) return session_->address(*session_->buffer_of(argument, device));
  unsettled_ = true;
  return 0;
}

}  // namespace kiln::cases
