#include "emu/machine/argument_check.h"

#include <fmt/core.h>

#include "isa/support/arithmetic.h"
#include "isa/support/error.h"
#include "linker/memory_map.h"

namespace kiln::emu {
namespace {

using isa::Parameter;

constexpr uint64_t kMaxArgumentBytes = 256 << 10;

// An integer of another type will do if its value fits, and one of the same width as it is.
bool integer_fits(const Argument& argument, Type wanted) {
  const unsigned width = bits_of(wanted);
  const std::optional<Type> given = parse_name<Type>(argument.type);
  const auto value = static_cast<int64_t>(argument.bits);
  const bool fits_unsigned = argument.bits <= low_mask(width);
  const bool fits_signed = sign_extend(argument.bits, width) == value;
  if (!given || !is_integer(wanted) || bits_of(*given) == width)
    return fits_unsigned || fits_signed;
  const bool negative = value < 0 && !is_unsigned(*given);
  return is_unsigned(wanted) ? fits_unsigned && !negative : fits_signed && negative == (value < 0);
}

// A structure travels in whole words, so the padding at its end may be left out.
bool structure_fits(const Argument& argument, uint64_t wanted_bytes) {
  if (wanted_bytes == 0) return true;
  const uint64_t given_bytes = std::max<uint64_t>(argument.content.size(), 1);
  return ceil_div(given_bytes, 8) == ceil_div(wanted_bytes, 8);
}

bool fits(const Argument& argument, const Parameter& parameter) {
  if (parameter.kind == Parameter::Kind::structure) {
    return structure_fits(argument, parameter.struct_bytes);
  }
  const bool is_same_type = argument.type == parameter.kind_name();
  if (is_same_type || argument.kind == Argument::Kind::structure) return is_same_type;
  const bool wants_real = parameter.kind == Parameter::Kind::f64 ||
                          (parameter.is_real() && bits_of(parameter.type) >= 16);
  if (wants_real != (argument.kind == Argument::Kind::real)) return false;
  if (parameter.kind == Parameter::Kind::f64) return argument.type.empty();
  if (wants_real)
    return argument.type.empty() && argument.bits <= low_mask(bits_of(parameter.type));
  if (parameter.kind == Parameter::Kind::boolean) return argument.bits <= 1;
  if (parameter.kind == Parameter::Kind::scalar) return integer_fits(argument, parameter.type);
  return argument.bits == 0 || argument.type.empty() || argument.type.ends_with("64");
}

std::string describe_given(const Argument& argument) {
  if (argument.kind == Argument::Kind::structure) {
    return fmt::format("a structure of {} bytes", argument.content.size());
  }
  if (argument.kind == Argument::Kind::real) {
    return argument.type.empty() ? "a float" : fmt::format("a float ({})", argument.type);
  }
  if (argument.type.empty() && memory_map::kGm.contains(argument.bits)) return "a buffer";
  if (argument.type.starts_with('u')) return fmt::format("the integer {}", argument.bits);
  return fmt::format("the integer {}", static_cast<int64_t>(argument.bits));
}

std::string describe_wanted(const Parameter& parameter) {
  switch (parameter.kind) {
    case Parameter::Kind::pointer:
      return "a buffer";
    case Parameter::Kind::structure:
      return fmt::format("a structure of {} bytes", parameter.struct_bytes);
    case Parameter::Kind::boolean:
      return "u8:0 or u8:1";
    default:
      return fmt::format("{}:VALUE", parameter.kind_name());
  }
}

}  // namespace

void check_arguments(const Launch& launch, const isa::Kernel& kernel) {
  uint64_t bytes = 0;
  for (const Argument& argument : launch.arguments) bytes += argument.content.size() + 16;
  if (bytes > kMaxArgumentBytes) {
    throw InputError(fmt::format("the arguments of '{}' take over {} bytes; pass data in GM",
                                 kernel.name, kMaxArgumentBytes));
  }
  const isa::Signature& parameters = kernel.signature;
  if (parameters.empty()) return;
  if (parameters.size() != launch.arguments.size()) {
    throw InputError(fmt::format("{}: kernel '{}' takes {} arguments ({}), but {} are given",
                                 launch.image->path, kernel.name, parameters.size(),
                                 isa::spell(parameters, ", "), launch.arguments.size()));
  }
  for (size_t i = 0; i < parameters.size(); ++i) {
    if (fits(launch.arguments[i], parameters[i])) continue;
    throw InputError(fmt::format(
        "{}: argument {} of '{}' is {}, but {} is given; pass {}. The kernel takes ({})",
        launch.image->path, i, kernel.name, isa::spell({parameters[i]}, ""),
        describe_given(launch.arguments[i]), describe_wanted(parameters[i]),
        isa::spell(parameters, ", ")));
  }
}

}  // namespace kiln::emu
