#include "tools/op/build_options.h"

#include <doctest/doctest.h>

#include "isa/support/error.h"
#include "isa/support/files.h"
#include "tools/compiler/process.h"

namespace kiln::op {
namespace {

constexpr const char* kTable = "scripts/kernel/binary_config/ascendc_config.json";

// A checkout with one operator, Scale, in math/scale.
class Checkout {
 public:
  Checkout() { add(".git", ""); }

  void add(const std::string& name, std::string_view text) const {
    const Path path = folder_.file(name);
    std::filesystem::create_directories(path.parent_path());
    write_file(path, text);
  }
  [[nodiscard]] BuildOptions on(const std::string& soc) const {
    return read_build_options(folder_.file("math/scale"), "Scale", soc);
  }

 private:
  compiler::WorkFolder folder_;
};

TEST_CASE("compile options count only for their own operator, and not in a comment") {
  const Checkout checkout;
  checkout.add("math/scale/op_host/CMakeLists.txt",
               "# add_ops_compile_options(OP_NAME Scale OPTIONS -DOLD)\r\n"
               "add_ops_compile_options(OP_NAME ScaleCustom OPTIONS --cce-auto-sync=off)\r\n"
               "add_ops_compile_options (\r\n\tOP_NAME Scale\r\n\tOPTIONS -DA=1 -D${B})\r\n");
  CHECK(checkout.on("ascend910b").auto_sync);
  CHECK(checkout.on("ascend910b").generates_wrapper);
  CHECK(checkout.on("ascend910b").defines == std::vector<std::string>{"A=1"});
  checkout.add("math/scale/CMakeLists.txt",
               "add_ops_compile_options(OP_NAME Scale OPTIONS --cce-auto-sync=off)\n"
               "add_modules_sources(OPTYPE scale ACLNNTYPE aclnn_exclude)");
  CHECK_FALSE(checkout.on("ascend910b").auto_sync);
  CHECK_FALSE(checkout.on("ascend910b").generates_wrapper);
}

TEST_CASE("a command may name its operator by position") {
  const Checkout checkout;
  checkout.add("math/scale/op_kernel/CMakeLists.txt",
               "npu_op_kernel_options(kernels Other OPTIONS -DA)\n"
               "npu_op_kernel_options(kernels Scale OPTIONS -DB)\n"
               "npu_op_kernel_options(\"\" ALL OPTIONS -DC)");
  CHECK(checkout.on("ascend910b").defines == std::vector<std::string>{"B", "C"});
}

TEST_CASE("each chip has its own kernel file and options") {
  const Checkout checkout;
  checkout.add("math/scale/op_kernel/CMakeLists.txt",
               "add_kernel_sources(KERNEL_SRC arch35/scale.cpp COMPUTE_UNITS ascend950\n"
               "  AUTO_SYNC false OPTIONS \"--cce-no-dcache-flush\")");
  const BuildOptions named = checkout.on("ascend950");
  CHECK(named.kernel_file == "arch35/scale.cpp");
  CHECK_FALSE(named.auto_sync);
  CHECK_FALSE(named.flushes_at_exit);
  const BuildOptions other = checkout.on("ascend910b");
  CHECK(other.kernel_file.empty());
  CHECK(other.auto_sync);
  CHECK(other.flushes_at_exit);
}

TEST_CASE("the repository's table gives a setting once, or for each chip") {
  const Checkout checkout;
  checkout.add(kTable, R"([{"name": "Other", "auto_sync": false},
      {"name": "Scale", "compute_units": ["ascend910b", "ascend950"],
       "auto_sync": {"ascend950": false}, "compile_options": {"ascend910b": ["-DB"]}}])");
  CHECK_FALSE(checkout.on("ascend950").auto_sync);
  CHECK(checkout.on("ascend950").defines.empty());
  CHECK(checkout.on("ascend910b").auto_sync);
  CHECK(checkout.on("ascend910b").defines == std::vector<std::string>{"B"});
  checkout.add(kTable, "[{");
  CHECK_THROWS_WITH_AS((void)checkout.on("ascend950"), doctest::Contains("ascendc_config.json"),
                       InputError);
}

}  // namespace
}  // namespace kiln::op
