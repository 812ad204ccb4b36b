// What the host can do without an emulator.
//   baseline sgemm N REPEATS   prints OpenBLAS's kernel and its best time for N x N x N
//   baseline add X Y Z         adds two raw fp32 files into a third
//   baseline loop NAME X Y     does to file X what kernels/NAME.asc does, and prints the loop's
//   time
#include <cblas.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <filesystem>
#include <fstream>
#include <map>
#include <memory>
#include <numeric>
#include <string>
#include <vector>

namespace {

int sgemm(int n, int repeats) {
  const auto count = static_cast<size_t>(n) * static_cast<size_t>(n);
  const std::vector<float> a(count, 0.5F);
  const std::vector<float> b(count, 0.25F);
  std::vector<float> c(count);
  double best = 1e30;
  for (int i = 0; i < repeats; ++i) {
    const auto began = std::chrono::steady_clock::now();
    cblas_sgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, n, n, n, 1, a.data(), n, b.data(), n, 0,
                c.data(), n);
    const std::chrono::duration<double> spent = std::chrono::steady_clock::now() - began;
    best = std::min(best, spent.count());
  }
  std::printf("%s %f\n", openblas_get_corename(), best);
  return 0;
}

int add(const char* x_path, const char* y_path, const char* z_path) {
  const size_t count = std::filesystem::file_size(x_path) / sizeof(float);
  const auto bytes = static_cast<std::streamsize>(count * sizeof(float));
  const auto x = std::make_unique_for_overwrite<float[]>(count);
  const auto y = std::make_unique_for_overwrite<float[]>(count);
  const auto z = std::make_unique_for_overwrite<float[]>(count);
  if (!std::ifstream(x_path, std::ios::binary).read(reinterpret_cast<char*>(x.get()), bytes) ||
      !std::ifstream(y_path, std::ios::binary).read(reinterpret_cast<char*>(y.get()), bytes)) {
    return 1;
  }
  for (size_t i = 0; i < count; ++i) z[i] = x[i] + y[i];
  std::ofstream out(z_path, std::ios::binary);
  return out.write(reinterpret_cast<const char*>(z.get()), bytes) ? 0 : 1;
}

void gather(const float* x, float* y, size_t floats) {
  constexpr size_t kRow = 64;
  const size_t rows = floats / kRow;
  for (size_t i = 0; i < rows; ++i) {
    std::copy_n(x + (i * 0x9e3779b97f4a7c15 >> 33) % rows * kRow, kRow, y + i * kRow);
  }
}

void add_first_row(const float* x, float* y, size_t floats) {
  constexpr size_t kRow = 256;
  for (size_t at = 0; at < floats; at += kRow)
    std::transform(x, x + kRow, x + at, y + at, std::plus());
}

void scale(const float* x, float* y, size_t floats) {
  for (size_t i = 0; i < floats; ++i) y[i] = x[i] * 2 + 1;
}

void sum_tiles(const float* x, float* y, size_t floats) {
  constexpr size_t kTile = 4096;
  for (size_t at = 0; at < floats; at += kTile) std::partial_sum(x + at, x + at + kTile, y + at);
}

void silu(const float* x, float* y, size_t floats) {
  for (size_t i = 0; i < floats; ++i) y[i] = x[i] / (1 + std::exp(-x[i]));
}

int loop(const std::string& name, const char* x_path, const char* y_path) {
  const std::map<std::string, void (*)(const float*, float*, size_t)> loops = {
      {"gather", gather},       {"blocks", add_first_row}, {"scalar_gm", scale},
      {"scalar_ub", sum_tiles}, {"simt", scale},           {"regvec", silu}};
  std::vector<float> x(std::filesystem::file_size(x_path) / sizeof(float)), y(x.size());
  const auto bytes = static_cast<std::streamsize>(x.size() * sizeof(float));
  if (!std::ifstream(x_path, std::ios::binary).read(reinterpret_cast<char*>(x.data()), bytes))
    return 1;
  const auto began = std::chrono::steady_clock::now();
  loops.at(name)(x.data(), y.data(), x.size());
  const std::chrono::duration<double> spent = std::chrono::steady_clock::now() - began;
  std::printf("%f\n", spent.count());
  std::ofstream out(y_path, std::ios::binary);
  return out.write(reinterpret_cast<const char*>(y.data()), bytes) ? 0 : 1;
}

}  // namespace

int main(int argc, char** argv) {
  const std::string job = argc > 1 ? argv[1] : "";
  if (job == "sgemm" && argc == 4) return sgemm(std::stoi(argv[2]), std::stoi(argv[3]));
  if (job == "add" && argc == 5) return add(argv[2], argv[3], argv[4]);
  if (job == "loop" && argc == 5) return loop(argv[2], argv[3], argv[4]);
  std::fputs("usage: baseline sgemm N REPEATS | add X Y Z | loop NAME X Y\n", stderr);
  return 2;
}
