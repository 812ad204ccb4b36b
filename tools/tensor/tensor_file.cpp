#include "tools/tensor/tensor_file.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>

#include "isa/numbers/numbers.h"
#include "isa/support/error.h"
#include "isa/support/outputs.h"
#include "isa/support/text.h"

namespace kiln::tensor {
namespace {

// A pipe has no size and gives its bytes once, so it is held in memory.
constexpr uint64_t kMaxStreamBytes = uint64_t{256} << 20;
constexpr uint64_t kChunkBytes = uint64_t{1} << 20;

Shape without_ones(Shape shape) {
  std::erase(shape, 1);
  return shape;
}

// A ZIP archive whose first member is an array, under whatever name.
bool holds_npz(std::string_view start) {
  constexpr size_t kNameEnd = 30 + 255;
  return start.starts_with("PK\3\4") && start.substr(0, kNameEnd).find(".npy") != start.npos;
}

}  // namespace

struct TensorFile::Source {
  explicit Source(const std::string& name) : path(name) {
    struct stat status{};
    if (stat(name.c_str(), &status) != 0 || !S_ISREG(status.st_mode)) {
      streamed = read_file(name, kMaxStreamBytes);
      size = streamed.size();
      return;
    }
    note_input(name);
    descriptor = open(name.c_str(), O_RDONLY | O_CLOEXEC);
    if (descriptor < 0) fail(std::strerror(errno));
    size = static_cast<uint64_t>(status.st_size);
  }
  Source(const Source&) = delete;
  Source& operator=(const Source&) = delete;
  ~Source() {
    if (descriptor >= 0) close(descriptor);
  }

  [[noreturn]] void fail(const char* cause) const {
    throw InputError(fmt::format("{}: cannot read: {}; check the file", path, cause));
  }

  void read(uint64_t offset, std::span<std::byte> into) const {
    if (descriptor < 0) {
      std::ranges::copy(std::as_bytes(std::span(streamed)).subspan(offset, into.size()),
                        into.begin());
      return;
    }
    while (!into.empty()) {
      const ssize_t got = pread(descriptor, into.data(), into.size(), static_cast<off_t>(offset));
      if (got < 0 && errno == EINTR) continue;
      if (got <= 0) fail(got == 0 ? "it has become shorter" : std::strerror(errno));
      into = into.subspan(static_cast<size_t>(got));
      offset += static_cast<uint64_t>(got);
    }
  }

  std::string path;
  int descriptor = -1;
  std::string streamed;
  uint64_t size = 0;
};

TensorFile::TensorFile(const std::string& path)
    : path_(path), source_(std::make_shared<Source>(path)), bytes_(source_->size) {
  std::string start(std::min(bytes_, kMaxNpyHeaderBytes), '\0');
  source_->read(0, std::as_writable_bytes(std::span(start)));
  if (is_npz_path(path) || holds_npz(start)) {
    throw InputError(
        fmt::format("{}: is a .npz archive; save the one array with numpy.save", path));
  }
  if (!is_npy_path(path)) return;
  try {
    header_ = parse_npy_header(start);
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}: {}", path, error.what()));
  }
  const uint64_t present = bytes_ - header_->data_offset;
  bytes_ = element_count(header_->shape) * header_->item_bytes;
  if (present != bytes_) {
    throw InputError(fmt::format(
        "{}: {}: its header promises {} {}, which is {} bytes, but {} follow; save it again", path,
        present < bytes_ ? "truncated" : "too long", header_->type_name(),
        format_shape(header_->shape), bytes_, present));
  }
}

Spec TensorFile::spec() const {
  if (!header_) return {Type::none, {bytes_}};
  if (header_->type() != Type::none) return {header_->type(), header_->shape};
  for (const Type bits : {Type::u8, Type::u16, Type::u32, Type::u64}) {
    if (header_->kind == 'V' && bytes_of(bits) == header_->item_bytes)
      return {bits, header_->shape};
  }
  throw InputError(fmt::format(
      "{}: holds {}, which is not a type of the chip; convert it, as with astype(numpy.float32)",
      path_, header_->type_name()));
}

void TensorFile::mismatch(const Spec& wanted, std::string_view remedy) const {
  std::string held = fmt::format("{} bytes", bytes_);
  if (header_) {
    const Type type = header_->type();
    held = fmt::format("{} {} ({}{})", type == Type::none ? header_->type_name() : name_of(type),
                       format_shape(header_->shape),
                       type == Type::none ? "" : header_->type_name() + ", ", held);
  }
  throw InputError(fmt::format("{}: holds {}, but the argument is {} ({} bytes); {}", path_, held,
                               wanted.describe(), wanted.bytes(), remedy));
}

void TensorFile::require_shape(const Spec& wanted) const {
  if (!header_) return;
  const Shape held = without_ones(header_->shape);
  const Shape asked = without_ones(wanted.shape);
  // Another rank is another view of the same data; other sizes at one rank are a mistake.
  if (element_count(held) != wanted.elements() || (held.size() == asked.size() && held != asked)) {
    mismatch(wanted, "correct the shape or the file");
  }
}

void TensorFile::require(const Spec& wanted) const {
  if (header_ && wanted.type != Type::none) {
    if (header_->type() != wanted.type && !header_->carries_bits_of(wanted.type)) {
      mismatch(wanted, "correct the type, or convert the file with astype");
    }
    if (wanted.layout == Layout::nd && bits_of(wanted.type) >= 8) require_shape(wanted);
  }
  if (bytes_ != wanted.bytes()) mismatch(wanted, "correct the type, the shape or the file");
}

void TensorFile::read_fortran_order(std::span<std::byte> destination) const {
  const Shape& shape = header_->shape;
  const uint64_t item = header_->item_bytes;
  Shape steps(shape.size(), item);
  for (size_t axis = shape.size() - 1; axis-- > 0;) steps[axis] = steps[axis + 1] * shape[axis + 1];
  Shape index(shape.size(), 0);
  uint64_t target = 0;
  std::vector<std::byte> chunk;
  for (uint64_t done = 0; done < bytes_; done += chunk.size()) {
    chunk.resize(std::min(kChunkBytes, bytes_ - done));
    source_->read(header_->data_offset + done, chunk);
    for (uint64_t at = 0; at < chunk.size(); at += item) {
      std::memcpy(&destination[target], &chunk[at], item);
      for (size_t axis = 0; axis < shape.size(); ++axis) {
        target += steps[axis];
        if (++index[axis] < shape[axis]) break;
        target -= steps[axis] * shape[axis];
        index[axis] = 0;
      }
    }
  }
}

void TensorFile::read(std::span<std::byte> destination) const {
  if (header_ && header_->fortran_order && header_->shape.size() > 1) {
    read_fortran_order(destination);
  } else {
    source_->read(header_ ? header_->data_offset : 0, destination);
  }
  if (!header_ || !header_->big_endian) return;
  for (uint64_t at = 0; at < bytes_; at += header_->item_bytes) {
    std::ranges::reverse(destination.subspan(at, header_->item_bytes));
  }
}

std::vector<double> TensorFile::read_numbers(Type type) const {
  if (header_ && header_->kind == 'f' && header_->item_bytes == sizeof(double)) {
    std::vector<double> numbers(bytes_ / sizeof(double));
    read(std::as_writable_bytes(std::span(numbers)));
    return numbers;
  }
  if (header_ && !header_->carries_bits_of(type)) type = spec().type;
  std::vector<std::byte> content(bytes_);
  read(content);
  std::vector<double> numbers(bytes_ * 8 / bits_of(type));
  for (uint64_t i = 0; i < numbers.size(); ++i) {
    numbers[i] = decode_number(type, load_element(type, content.data(), i));
  }
  return numbers;
}

bool is_npy_path(std::string_view path) { return lower_case(path).ends_with(".npy"); }
bool is_npz_path(std::string_view path) { return lower_case(path).ends_with(".npz"); }

void write_tensor(AtomicFile& file, std::string_view path, const Spec& spec,
                  std::span<const std::byte> content) {
  if (is_npy_path(path)) file.write(make_npy_header(spec));
  file.write(content);
}

}  // namespace kiln::tensor
