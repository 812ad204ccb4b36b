// Matrix products and convolution.
#include <fmt/core.h>

#include <algorithm>

#include "isa/support/error.h"
#include "tools/cases/reference/functions.h"

namespace kiln::reference {
namespace {

using tensor::format_shape;

constexpr double kMaxMultiplications = 0x1p37;

void limit_work(uint64_t results, uint64_t terms) {
  if (static_cast<double>(results) * static_cast<double>(terms) > kMaxMultiplications) {
    throw InputError("this needs over 2^37 multiplications; compute the golden into a file");
  }
}

void add_scaled(double* sums, double scale, const double* terms, uint64_t count) {
  for (uint64_t i = 0; i < count; ++i) sums[i] += scale * terms[i];
}

Shape batch_of(const Value& matrices) {
  return {matrices.shape().begin(), matrices.shape().end() - 2};
}

Shape followed_by(Shape shape, uint64_t rows, uint64_t cols) {
  shape.insert(shape.end(), {rows, cols});
  return shape;
}

Value matmul(const Call& call) {
  Value a = call[0].rank() == 1 ? call[0].reshaped({1, call[0].shape()[0]}) : call[0];
  Value b = call[1].rank() == 1 ? call[1].reshaped({call[1].shape()[0], 1}) : call[1];
  if (a.rank() < 2 || b.rank() < 2 || a.shape().back() != b.shape()[b.rank() - 2]) {
    throw InputError(fmt::format("cannot multiply shapes {} and {}", format_shape(call[0].shape()),
                                 format_shape(call[1].shape())));
  }
  const uint64_t m = a.shape()[a.rank() - 2];
  const uint64_t k = a.shape().back();
  const uint64_t n = b.shape().back();
  Shape shape = common_shape(batch_of(a), batch_of(b));
  a = broadcast(a, followed_by(shape, m, k));
  b = broadcast(b, followed_by(shape, k, n));
  const uint64_t rows = tensor::element_count(shape) * m;
  if (call[0].rank() > 1) shape.push_back(m);
  if (call[1].rank() > 1) shape.push_back(n);
  limit_work(tensor::element_count(shape), k);
  std::vector<double> result = allocate(shape);
  const double* left = a.numbers().data();
  const double* right = b.numbers().data();
  constexpr uint64_t kSlab = 32;  // rows of b that stay in the host's cache
  for (uint64_t first = 0; first < k; first += kSlab) {
    for (uint64_t row = 0; row < rows; ++row) {
      for (uint64_t j = first; j < std::min(k, first + kSlab); ++j) {
        add_scaled(result.data() + row * n, left[row * k + j], right + (row / m * k + j) * n, n);
      }
    }
  }
  return {shape, std::move(result)};
}

// A filter's walk along the height or the width of an image.
struct Walk {
  // Where this tap of this output reads; `size` or more in the padding.
  [[nodiscard]] uint64_t source(uint64_t output, uint64_t tap) const {
    return output * stride + tap * dilation - before;
  }

  uint64_t size, taps, stride, before, dilation, outputs;
};

// Stride, pad and dilation are the three parameters from `first`.
Walk make_walk(const Call& call, size_t first, size_t axis, uint64_t size, uint64_t taps) {
  const auto parameter = [&](size_t index, uint64_t otherwise) {
    if (!call.has(index)) return otherwise;
    const uint64_t value = Value(broadcast(call[index], {2}).numbers()[axis]).size();
    if (value < otherwise || value > UINT16_MAX) {
      throw InputError("stride and dilation are from 1 and pad from 0, up to 65535");
    }
    return value;
  };
  Walk walk{size, taps, parameter(first, 1), parameter(first + 1, 0), parameter(first + 2, 1), 0};
  const uint64_t padded = size + 2 * walk.before;
  if (taps == 0 || taps > padded || (taps - 1) * walk.dilation >= padded) {
    throw InputError("the filter does not fit in the padded image");
  }
  walk.outputs = (padded - (taps - 1) * walk.dilation - 1) / walk.stride + 1;
  return walk;
}

// Calls visit(output pixel, tap, input pixel) for every tap that is inside the image.
template <class Visit>
void for_each_tap(const Walk& down, const Walk& across, Visit visit) {
  for (uint64_t pixel = 0; pixel < down.outputs * across.outputs; ++pixel) {
    for (uint64_t tap = 0; tap < down.taps * across.taps; ++tap) {
      const uint64_t y = down.source(pixel / across.outputs, tap / across.taps);
      const uint64_t x = across.source(pixel % across.outputs, tap % across.taps);
      if (y < down.size && x < across.size) visit(pixel, tap, y * across.size + x);
    }
  }
}

Value conv2d(const Call& call) {
  Shape image = call[0].shape();
  if (image.size() == 3) image.insert(image.begin(), 1);
  const Shape& filter = call[1].shape();
  const uint64_t groups = call.has(5) ? call[5].size() : 1;
  if (image.size() != 4 || filter.size() != 4 || groups == 0 || image[3] % groups != 0 ||
      image[3] / groups != filter[2] || filter[3] % groups != 0 || call[1].numbers().empty()) {
    throw InputError(
        fmt::format("x ({}) must be [N,] H, W, C and w ({}) KH, KW, C / groups, outputs",
                    format_shape(call[0].shape()), format_shape(filter)));
  }
  const Walk down = make_walk(call, 2, 0, image[1], filter[0]);
  const Walk across = make_walk(call, 2, 1, image[2], filter[1]);
  Shape shape{image[0], down.outputs, across.outputs, filter[3]};
  limit_work(tensor::element_count(shape), filter[0] * filter[1] * filter[2]);
  std::vector<double> result = allocate(shape);
  const uint64_t per_group = filter[3] / groups;
  const double* weights = call[1].numbers().data();
  for (uint64_t n = 0; n < image[0]; ++n) {
    const double* in = call[0].numbers().data() + n * image[1] * image[2] * image[3];
    double* out = result.data() + n * shape[1] * shape[2] * shape[3];
    for_each_tap(down, across, [&](uint64_t pixel, uint64_t tap, uint64_t source) {
      for (uint64_t c = 0; c < image[3]; ++c) {
        const uint64_t first = c / filter[2] * per_group;
        add_scaled(out + pixel * filter[3] + first, in[source * image[3] + c],
                   weights + (tap * filter[2] + c % filter[2]) * filter[3] + first, per_group);
      }
    });
  }
  if (call[0].rank() == 3) shape.erase(shape.begin());
  return {shape, std::move(result)};
}

Value img2col(const Call& call) {
  const Shape& image = call[0].shape();
  if (image.size() != 3 || image[2] == 0) {
    throw InputError(fmt::format("x ({}) must be H, W, C", format_shape(image)));
  }
  const Walk down = make_walk(call, 3, 0, image[0], call[1].size());
  const Walk across = make_walk(call, 3, 1, image[1], call[2].size());
  std::vector<double> result =
      allocate({down.outputs, across.outputs, down.taps, across.taps, image[2]});
  const Shape shape{down.outputs * across.outputs, down.taps * across.taps * image[2]};
  for_each_tap(down, across, [&](uint64_t pixel, uint64_t tap, uint64_t source) {
    std::ranges::copy(call[0].numbers().subspan(source * image[2], image[2]),
                      &result[pixel * shape[1] + tap * image[2]]);
  });
  return {shape, std::move(result)};
}

}  // namespace

void add_products(Functions& table) {
  table["matmul"] = table["@"] = {"a b", matmul};
  table["conv2d"] = {"x w stride? pad? dilation? groups?", conv2d};
  table["img2col"] = {"x kh kw stride? pad? dilation?", img2col};
}

}  // namespace kiln::reference
