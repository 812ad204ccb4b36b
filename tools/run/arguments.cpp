#include "tools/run/arguments.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <filesystem>

#include "isa/numbers/numbers.h"
#include "isa/support/error.h"
#include "isa/support/parse_whole.h"
#include "isa/support/text.h"
#include "tools/run/session.h"

namespace kiln::run {
namespace {

constexpr std::string_view kDeviceMark = "{device}";
constexpr const char* kForms =
    "in:[TYPE:SHAPE:]PATH, out:TYPE:SHAPE:PATH, inout:[TYPE:SHAPE:]PATH:OUTPATH, scratch:BYTES, "
    "struct:PATH or TYPE:VALUE";

std::string for_device(std::string_view pattern, unsigned device) {
  std::string path(pattern);
  for (size_t at = 0; (at = path.find(kDeviceMark, at)) != std::string::npos;) {
    path.replace(at, kDeviceMark.size(), std::to_string(device));
  }
  if (path.empty()) throw InputError(fmt::format("a path is missing; the forms are {}", kForms));
  return path;
}

// Removes and gives the text up to the first colon.
std::string_view take_field(std::string_view& text) {
  const std::string_view field = text.substr(0, text.find(':'));
  text.remove_prefix(std::min(field.size() + 1, text.size()));
  return field;
}

uint64_t parse_integer(Type type, std::string_view text) {
  const bool negative = text.starts_with('-');
  const std::string_view digits = text.substr(negative || text.starts_with('+') ? 1 : 0);
  const std::optional<uint64_t> size = parse_unsigned(digits);
  const uint64_t highest = low_mask(bits_of(type) - (is_unsigned(type) ? 0 : 1));
  const uint64_t lowest = is_unsigned(type) ? 0 : highest + 1;
  if (size && *size <= (negative ? lowest : highest)) return negative ? 0 - *size : *size;
  throw InputError(fmt::format("{} takes a whole number from {}{} to {}, not '{}'", name_of(type),
                               lowest == 0 ? "" : "-", lowest, highest, text));
}

double parse_real(std::string_view text) {
  if (const auto value = parse_whole<double>(text.substr(text.starts_with('+') ? 1 : 0)))
    return *value;
  throw InputError(fmt::format("'{}' is not a number in range; write it like 0.5 or 1e-3", text));
}

tensor::Spec take_spec(std::string_view& text) {
  const Type type = tensor::parse_type(take_field(text));
  const std::string_view sizes = take_field(text);
  const std::optional<tensor::Shape> shape = tensor::parse_shape(sizes);
  if (!shape) throw InputError(fmt::format("'{}' is not a shape; write it like 128x256", sizes));
  tensor::element_count(*shape);
  return {type, *shape};
}

// Paths may hold colons too, so this goes by what the first two fields look like.
bool starts_with_spec(std::string_view text) {
  const std::string_view first = take_field(text);
  const std::string_view second = take_field(text);
  if (second.empty() || access(std::string(first).c_str(), F_OK) == 0) {
    return !text.empty() && parse_name<Type>(first) && tensor::parse_shape(second);
  }
  return parse_name<Type>(first) || (!text.empty() && tensor::parse_shape(second));
}

void plan_input(BufferPlan& buffer, const std::string& path, std::optional<tensor::Spec> spec) {
  const tensor::TensorFile file(path);
  if (spec) file.require(*spec);
  buffer.spec = spec ? *spec : file.spec();
  buffer.fill = [file](Session&, std::span<std::byte> content) { file.read(content); };
}

// Without {device} in the path, only the first device's copy is written.
void plan_output(BufferPlan& buffer, std::string_view pattern) {
  if (tensor::is_npz_path(pattern))
    throw InputError("cannot write a .npz archive; name a .npy file");
  buffer.is_output = true;
  if (buffer.device == 0 || pattern.find(kDeviceMark) != std::string_view::npos) {
    buffer.output_path = for_device(pattern, buffer.device);
  }
}

// Where PATH:OUTPATH divides: after the shortest part that names a file.
size_t divide_paths(std::string_view paths, unsigned device) {
  const size_t first = paths.find(':');
  if (first == std::string_view::npos) {
    throw InputError("the output path is missing; write inout:[TYPE:SHAPE:]PATH:OUTPATH");
  }
  for (size_t at = first; at != std::string_view::npos; at = paths.find(':', at + 1)) {
    if (access(for_device(paths.substr(0, at), device).c_str(), F_OK) == 0) return at;
  }
  return first;
}

// A file that exists is read as one, however much its name looks like TYPE:SHAPE:PATH.
bool starts_with_file(std::string_view text, bool has_output, unsigned device) {
  if (text.empty() || (has_output && text.find(':') == std::string_view::npos)) return false;
  if (has_output) text = text.substr(0, divide_paths(text, device));
  return text.find(':') != std::string_view::npos &&
         access(for_device(text, device).c_str(), F_OK) == 0;
}

void plan_buffer(BufferPlan& buffer, std::string_view form, std::string_view rest) {
  if (form == "scratch") {
    const std::optional<uint64_t> bytes = parse_unsigned(rest);
    if (!bytes) throw InputError(fmt::format("'{}' is not a number of bytes", rest));
    buffer.spec = {Type::none, {*bytes}};
    tensor::element_count(buffer.spec.shape);
    return;
  }
  if (form == "out") {
    if (std::ranges::count(rest, ':') < 2) throw InputError("write it as out:TYPE:SHAPE:PATH");
    buffer.spec = take_spec(rest);
    plan_output(buffer, rest);
    return;
  }
  std::optional<tensor::Spec> spec;
  if (!starts_with_file(rest, form == "inout", buffer.device) && starts_with_spec(rest))
    spec = take_spec(rest);
  const size_t end = form == "inout" ? divide_paths(rest, buffer.device) : rest.size();
  const std::string path = for_device(rest.substr(0, end), buffer.device);
  plan_input(buffer, path, spec);
  if (form != "inout") return;
  plan_output(buffer, rest.substr(end + 1));
  std::error_code missing;
  buffer.updates_its_input = std::filesystem::equivalent(path, buffer.output_path, missing);
}

void add_golden(Plan& plan, std::string_view text, const RunOptions& options) {
  const std::optional<uint64_t> argument = parse_unsigned(take_field(text));
  if (!argument || text.empty()) throw InputError("write it as N:PATH, with N counted from 0");
  if (plan.options.timing_only) throw InputError("--timing-only computes no values to compare");
  bool found = false;
  for (BufferPlan& buffer : plan.buffers) {
    if (buffer.argument != *argument) continue;
    found = true;
    const tensor::TensorFile file(for_device(text, buffer.device));
    tensor::require_golden(file, buffer.spec);
    const bool untyped = buffer.spec.type == Type::none && buffer.output_path.empty();
    if (untyped && file.header()) buffer.spec = file.spec();
    buffer.golden = [file, spec = buffer.spec](Session&) {
      return tensor::read_golden(file, spec);
    };
    buffer.tolerance = tensor::choose_tolerance(buffer.spec.type, options.rtol, options.atol);
  }
  if (!found) {
    throw InputError(
        fmt::format("argument {} is not a buffer; they are counted from 0", *argument));
  }
}

}  // namespace

emu::Argument scalar_argument(std::string_view type_name, std::string_view value) {
  using Kind = emu::Argument::Kind;
  if (type_name == "f64")
    return {Kind::real, std::bit_cast<uint64_t>(parse_real(value)), {}, "f64"};
  const Type type = tensor::parse_type(type_name);
  if (is_integer(type)) return {Kind::integer, parse_integer(type, value), {}, name_of(type)};
  const double real = parse_real(value);
  const uint64_t bits = encode_number(type, real);
  if (std::isfinite(real) && !std::isfinite(decode_number(type, bits))) {
    throw InputError(fmt::format("{} is beyond the range of {}", value, name_of(type)));
  }
  return {bits_of(type) >= 16 ? Kind::real : Kind::integer, bits, {}, name_of(type)};
}

emu::Argument struct_argument(const std::string& path) {
  const tensor::TensorFile file(path);
  if (file.bytes() == 0 || file.bytes() > kMaxStructBytes) {
    throw InputError(fmt::format("{}: has {} bytes, but a structure passed by value has 1 to {}",
                                 path, file.bytes(), kMaxStructBytes));
  }
  emu::Argument argument{emu::Argument::Kind::structure, 0, std::vector<std::byte>(file.bytes())};
  file.read(argument.content);
  return argument;
}

std::function<std::vector<emu::Argument>(Session&)> add_arguments(
    Plan& plan, const std::vector<std::string>& specs, unsigned device) {
  std::vector<emu::Argument> arguments(specs.size());
  for (size_t i = 0; i < specs.size(); ++i) {
    std::string_view rest = specs[i];
    const std::string_view form = take_field(rest);
    try {
      if (form == "in" || form == "out" || form == "inout" || form == "scratch") {
        const std::string owner = plan.options.devices > 1 ? fmt::format("dev{}.", device) : "";
        plan.buffers.push_back({fmt::format("{}arg{}", owner, i), i, device});
        plan_buffer(plan.buffers.back(), form, rest);
      } else if (form == "struct") {
        arguments[i] = struct_argument(for_device(rest, device));
      } else if (form == "f64" || parse_name<Type>(lower_case(form))) {
        arguments[i] =
            scalar_argument(form, rest == kDeviceMark ? std::to_string(device) : std::string(rest));
      } else {
        throw InputError(fmt::format("'{}' is not a kind of argument or a type; the forms are {}",
                                     form, kForms));
      }
    } catch (const InputError& error) {
      throw InputError(fmt::format("argument {} ({}): {}", i, specs[i], error.what()));
    }
  }
  return [arguments, device](Session& session) {
    std::vector<emu::Argument> bound = arguments;
    for (size_t i = 0; i < bound.size(); ++i) {
      if (const auto buffer = session.buffer_of(i, device))
        bound[i].bits = session.address(*buffer);
    }
    return bound;
  };
}

void add_goldens(Plan& plan, const RunOptions& options) {
  tensor::choose_tolerance(Type::none, options.rtol, options.atol);
  for (const std::string& text : options.expects) {
    try {
      add_golden(plan, text, options);
    } catch (const InputError& error) {
      throw InputError(fmt::format("--expect {}: {}", text, error.what()));
    }
  }
}

}  // namespace kiln::run
