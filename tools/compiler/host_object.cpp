#include "tools/compiler/host_object.h"

#include <fmt/core.h>

#include <future>

#include "isa/support/files.h"
#include "isa/support/parse_whole.h"
#include "isa/support/text.h"
#include "tools/compiler/host_side.h"
#include "tools/compiler/link_image.h"
#include "tools/compiler/object.h"
#include "tools/compiler/toolchain.h"

namespace kiln::compiler {
namespace {

constexpr uint64_t kMaxHostObjectBytes = uint64_t{4} << 30;
constexpr const char* kCarriedSection = ".kiln.device";
constexpr std::string_view kCarriedFormat = "kiln device code 1";

// What an object carries for the link of its program.
struct Carried {
  std::string wanted_image;  // its symbol; empty if the object has its image already
  Options options;           // those that link_image reads
  DeviceCode code;
};

// Each field is its length in decimal, a colon and its bytes.
std::string pack(const Carried& carried) {
  std::string roots;
  for (const std::string& root : carried.code.library_roots) roots += root + '\0';
  std::string bytes;
  for (const std::string_view field : std::initializer_list<std::string_view>{
           kCarriedFormat, carried.wanted_image, name_of(carried.options.cores),
           carried.options.auto_sync ? "on" : "off", roots, carried.code.aic_object,
           carried.code.aiv_object}) {
    bytes += fmt::format("{}:{}", field.size(), field);
  }
  return bytes;
}

Carried take_carried(std::string_view& rest) {
  const auto require = [](bool holds) {
    if (!holds)
      throw InputError("an object file is damaged or from another Kiln; compile it again");
  };
  const auto take = [&] {
    const size_t colon = rest.find(':');
    const auto size = parse_unsigned(rest.substr(0, colon));
    require(colon != std::string_view::npos && size && *size < rest.size() - colon);
    const std::string_view field = rest.substr(colon + 1, *size);
    rest.remove_prefix(colon + 1 + *size);
    return field;
  };
  require(take() == kCarriedFormat);
  Carried carried{std::string(take()), {}, {}};
  carried.options.cores = parse_name<KernelKind>(take()).value_or(KernelKind::unspecified);
  carried.options.auto_sync = take() == "on";
  for (const std::string_view root : split(take(), '\0')) {
    if (!root.empty()) carried.code.library_roots.emplace(root);
  }
  carried.code.aic_object = take();
  carried.code.aiv_object = take();
  return carried;
}

// An object file with an image, unless `symbol` is empty, and with carried code.
std::string data_object(const std::string& symbol, const std::string& image,
                        const std::string& carried) {
  const WorkFolder work;
  write_file(work.file("kiln.image"), image);
  write_file(work.file("kiln.carried"), carried);
  std::string text =
      fmt::format(".section {}, \"e\"\n.incbin \"kiln.carried\"\n.section .note.GNU-stack, \"\"\n",
                  kCarriedSection);
  if (!symbol.empty()) {
    text += fmt::format(
        ".section .rodata.kiln, \"a\"\n.weak {0}, {0}_end\n.hidden {0}, {0}_end\n"
        "{0}: .incbin \"kiln.image\"\n{0}_end:\n",
        symbol);
  }
  write_file(work.file("data.s"), text);
  run_or_throw(
      {clang_path(), "-c", "-I", work.path(), work.file("data.s"), "-o", work.file("data.o")});
  return read_file(work.file("data.o"), kMaxHostObjectBytes);
}

std::string join_objects(const std::string& first, const std::string& second) {
  const WorkFolder work;
  write_file(work.file("1.o"), first);
  write_file(work.file("2.o"), second);
  run_or_throw({lld_path(), "-r", work.file("1.o"), work.file("2.o"), "-o", work.file("both.o")});
  return read_file(work.file("both.o"), kMaxHostObjectBytes);
}

// Both sides of a source in the dialect, as one object.
Product ascend_object(const std::string& path, const Command& command, Dialect dialect) {
  Options cores = command.for_cores();
  cores.defines.emplace_back("KILN_HOST_LAUNCHED");
  const std::shared_future<HostSide> host =
      std::async(std::launch::async, compile_host_side, path, command.for_host(), dialect);
  const auto launched = [&](size_t, const Survey&) { return launched_instances(host.get()); };
  const DeviceCode code = compile_for_cores({path}, cores, dialect, launched).front();
  const std::string& symbol = host.get().image_symbol;
  Product object = code;
  std::string data;
  try {
    object = link_image({code}, cores);
    data = data_object(symbol, object.bytes, code.exports ? pack({"", cores, code}) : "");
  } catch (const UndefinedSymbol&) {
    data = data_object("", "", pack({symbol, cores, code}));
  }
  object.bytes = join_objects(host.get().bytes, data);
  object.depend_on(host.get());
  return object;
}

Product c_object(const std::string& path, const Command& command) {
  const WorkFolder work;
  Product object;
  object.warnings =
      run_or_throw(Arguments{clang_path(), "-fPIC"} + search_flags(command.options, work, object) +
                   command.host_flags + Arguments{"-x", "c", "-c", path, "-o", work.file("c.o")});
  object.bytes = read_file(work.file("c.o"), kMaxHostObjectBytes);
  object.inputs.insert(path);
  return object;
}

}  // namespace

Product host_object(const Input& source, const Command& command) {
  if (source.text.ends_with(".c")) return c_object(source.text, command);
  const Options host = command.for_host();
  const Arguments identity{source.text, std::to_string(index_of(source.language))};
  const CacheEntry entry(cache_key("object", identity + command.core_flags, host));
  if (auto found = entry.find()) return *found;

  Preprocessed plain;
  bool ascend = source.language == Language::ascend;
  if (!ascend) {
    plain = preprocess(source.text, Side::plain_host, host);
    const Survey found = survey(plain.bytes);
    ascend = source.language == Language::by_content && (found.launches || found.has_markers);
  }
  Product object;
  if (ascend) {
    object = in_either_dialect(
        host, [&](Dialect dialect) { return ascend_object(source.text, command, dialect); });
  } else {
    object =
        compile_text(rewrite(plain.bytes, {Target::host, Dialect::strict, ascendc_folders(host)}),
                     clang_for(Side::host) + host.flags + Arguments{"-Wno-parentheses-equality"});
  }
  object.depend_on(plain);
  entry.store(object);
  return object;
}

Arguments link_deferred_images(const ElfFile& all, const WorkFolder& work, std::string& warnings) {
  const std::string packed = all.sections_joined(kCarriedSection);
  std::vector<Carried> sources;
  for (std::string_view rest = packed; !rest.empty();) sources.push_back(take_carried(rest));
  Arguments objects;
  for (const Carried& source : sources) {
    if (source.wanted_image.empty()) continue;
    std::vector<DeviceCode> others;
    for (const Carried& other : sources) {
      if (&other != &source) others.push_back(other.code);
    }
    const Product image = link_image({source.code}, source.options, others);
    warnings += image.warnings;
    objects.push_back(work.file(fmt::format("image{}.o", objects.size())));
    write_file(objects.back(), data_object(source.wanted_image, image.bytes, ""));
  }
  return objects;
}

}  // namespace kiln::compiler
