// What Kiln and the program that holds an operator's host half tell each other. Both are built from
// this header, so the encoding needs no version. Types and formats are numbered as in
// graph/c_types.h.
#pragma once

#include <cstdint>
#include <cstring>
#include <stdexcept>
#include <string>
#include <tuple>
#include <vector>

#include "../../kiln/module.h"
#include "../graph/c_types.h"

namespace kiln::op {

// One input or output of an OpDef.
struct Parameter {
  enum class Use : uint8_t { required, optional, list };

  std::string name;
  Use use = Use::required;
  // Entry i of every parameter's types and formats makes one combination that the operator takes.
  // A list that is `free` instead combines with anything.
  std::vector<C_DataType> types = {};
  std::vector<C_Format> formats = {};
  bool free_types = false;
  bool free_formats = false;
  // The inputs that this one shares each property with, if any.
  std::string type_follows = {};
  std::string format_follows = {};
  std::string shape_follows = {};
  bool host_reads_values = false;
  bool kernel_gives_shape = false;
  std::vector<double> initial_values = {};  // for an output: none, one, or one for each combination

  auto fields() {
    return std::tie(name, use, types, formats, free_types, free_formats, type_follows,
                    format_follows, shape_follows, host_reads_values, kernel_gives_shape,
                    initial_values);
  }
};

struct Attribute {
  enum class Kind : uint8_t { boolean, integer, real, text, booleans, integers, reals, rows };

  std::string name;
  Kind kind = Kind::integer;
  bool required = true;
  bool has_value = false;
  std::vector<std::vector<int64_t>> integers = {{}};  // one row, unless the kind is `rows`
  std::vector<float> reals = {};
  std::string text = {};

  auto fields() { return std::tie(name, kind, required, has_value, integers, reals, text); }
};

// The parameters and the kernel for one model of chip.
struct Configuration {
  std::string soc;  // like "ascend910b"
  std::vector<Parameter> inputs = {};
  std::vector<Parameter> outputs = {};
  std::string kernel_file = {};  // without .cpp; if empty, the operator's name in snake case
  std::string kernel_name = {};

  auto fields() { return std::tie(soc, inputs, outputs, kernel_file, kernel_name); }
};

// A class of BEGIN_TILING_DATA_DEF.
struct TilingStruct {
  struct Field {
    std::string type;
    std::string name;
    uint64_t count = 0;  // 0 unless it is an array
    bool is_struct = false;

    auto fields() { return std::tie(type, name, count, is_struct); }
  };

  std::string name;
  std::vector<Field> members = {};

  auto fields() { return std::tie(name, members); }
};

struct Definition {
  std::string type;  // like "AddRmsNorm"
  std::vector<Configuration> configurations = {};
  std::vector<Attribute> attributes = {};
  std::vector<TilingStruct> tiling_structs = {};  // each after those that it holds
  std::string default_tiling_struct = {};
  bool has_tiling = false;
  bool infers_shapes = false;
  bool uses_hccl = false;

  auto fields() {
    return std::tie(type, configurations, attributes, tiling_structs, default_tiling_struct,
                    has_tiling, infers_shapes, uses_hccl);
  }
};

struct TensorRecord {
  C_DataType type = C_DT_UNDEFINED;
  C_Format format = C_FORMAT_ND;
  bool has_shape = false;
  std::vector<int64_t> shape = {};
  std::vector<int64_t> stored_shape = {};
  bool has_values = false;
  std::string values = {};

  auto fields() {
    return std::tie(type, format, has_shape, shape, stored_shape, has_values, values);
  }
};

using TensorRecords = std::vector<std::vector<TensorRecord>>;  // by parameter

struct Request {
  enum class Step : uint8_t { define, infer_types, infer_shapes, tile };

  KilnPlatform platform = {};  // first, so that it can be read alone
  Step step = Step::define;
  double seconds = 0;  // of CPU time, after which the step counts as endless
  std::string type = {};
  TensorRecords inputs = {};
  TensorRecords outputs = {};
  std::vector<Attribute> attributes = {};
  bool by_generated_wrapper = false;  // see BuildOptions::generates_wrapper

  auto fields() {
    return std::tie(platform, step, seconds, type, inputs, outputs, attributes,
                    by_generated_wrapper);
  }
};

struct Reply {
  bool refused = false;
  std::vector<Definition> definitions = {};
  TensorRecords outputs = {};
  uint64_t key = 0;
  uint32_t blocks = 0;
  std::vector<uint64_t> workspaces = {};
  std::string tiling_data = {};

  auto fields() {
    return std::tie(refused, definitions, outputs, key, blocks, workspaces, tiling_data);
  }
};

// What the program leaves in place of a reply when a signal ends it.
struct Crash {
  static constexpr size_t kMaxFrames = 48;

  int32_t signal = 0;
  int32_t unreadable_input = -1;     // the parameter whose values it tried to read, if any
  uint64_t address = 0;              // of a faulting access
  uint64_t frames[kMaxFrames] = {};  // offsets into the program, innermost first; then zeros
};

// Walks a record for `Stream::bytes`, which either reads or writes each piece.
template <class Stream, class T>
auto transfer(Stream& stream, T& record) -> decltype(record.fields(), void());

template <class Stream, class T>
auto transfer(Stream& stream, T& value) -> std::enable_if_t<std::is_trivially_copyable_v<T>> {
  stream.bytes(&value, sizeof value);
}

template <class Stream>
void transfer(Stream& stream, std::string& text) {
  text.resize(stream.count(text.size()));
  stream.bytes(text.data(), text.size());
}

template <class Stream, class T>
void transfer(Stream& stream, std::vector<T>& items) {
  items.resize(stream.count(items.size()));
  for (T& item : items) transfer(stream, item);
}

template <class Stream, class T>
auto transfer(Stream& stream, T& record) -> decltype(record.fields(), void()) {
  std::apply([&](auto&... field) { (transfer(stream, field), ...); }, record.fields());
}

struct Writer {
  void bytes(const void* from, size_t size) { text.append(static_cast<const char*>(from), size); }
  size_t count(size_t items) {
    bytes(&items, sizeof items);
    return items;
  }

  std::string text;
};

struct Reader {
  void bytes(void* to, size_t size) {
    if (size > rest.size()) throw std::length_error("a record ends early");
    std::memcpy(to, rest.data(), size);
    rest.remove_prefix(size);
  }
  size_t count(size_t items) {
    bytes(&items, sizeof items);
    if (items > rest.size()) throw std::length_error("a record ends early");
    return items;
  }

  std::string_view rest;
};

template <class T>
std::string encode(T record) {
  Writer writer;
  transfer(writer, record);
  return writer.text;
}

template <class T>
T decode(std::string_view text) {
  Reader reader{text};
  T record;
  transfer(reader, record);
  return record;
}

}  // namespace kiln::op
