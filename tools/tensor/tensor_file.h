// Tensors on disk: NumPy's format if the path ends in .npy, else raw little-endian bytes.
#pragma once

#include <memory>
#include <span>

#include "isa/support/files.h"
#include "tools/tensor/npy.h"

namespace kiln::tensor {

// An input file. It can be read any number of times, even after an output has replaced it.
// Every failure is an InputError that starts with the path.
class TensorFile {
 public:
  explicit TensorFile(const std::string& path);

  [[nodiscard]] const std::string& path() const { return path_; }
  [[nodiscard]] const std::optional<NpyHeader>& header() const { return header_; }
  [[nodiscard]] uint64_t bytes() const { return bytes_; }

  // What the file says that it holds: for a raw file, plain bytes.
  [[nodiscard]] Spec spec() const;
  // Throws unless the file can be read as `wanted`.
  void require(const Spec& wanted) const;
  void require_shape(const Spec& wanted) const;

  // Row-major and little-endian, into exactly bytes() bytes.
  void read(std::span<std::byte> destination) const;
  // Every element, taking `type` for what the file does not say.
  [[nodiscard]] std::vector<double> read_numbers(Type type) const;

 private:
  struct Source;

  [[noreturn]] void mismatch(const Spec& wanted, std::string_view remedy) const;
  void read_fortran_order(std::span<std::byte> destination) const;

  std::string path_;
  std::shared_ptr<const Source> source_;
  std::optional<NpyHeader> header_;
  uint64_t bytes_ = 0;  // of the data alone
};

bool is_npy_path(std::string_view path);
// Kiln neither reads nor writes these.
bool is_npz_path(std::string_view path);

// The caller commits.
void write_tensor(AtomicFile& file, std::string_view path, const Spec& spec,
                  std::span<const std::byte> content);

}  // namespace kiln::tensor
