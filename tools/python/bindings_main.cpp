// The module kiln._native, as kiln/_native.pyi declares it. Whatever takes time gives up the GIL.
#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

#include <atomic>

#include "isa/support/error.h"
#include "tools/python/api.h"
#include "tools/python/operators.h"
#include "tools/version.h"

namespace kiln::python {
namespace {

namespace py = pybind11;
using linker::DataType;
using Unlocked = py::call_guard<py::gil_scoped_release>;
constexpr auto kOfTheImage = py::return_value_policy::reference_internal;

// Ends the runs of other threads, which no signal reaches.
struct StopSource {
  std::atomic<bool> requested = false;
};

Poll poll_for(const StopSource* stop) {
  return [stop] {
    const py::gil_scoped_acquire locked;
    if (stop != nullptr && stop->requested) PyErr_SetNone(PyExc_KeyboardInterrupt);
    if (PyErr_Occurred() != nullptr || PyErr_CheckSignals() != 0) throw py::error_already_set();
  };
}

// Sources, paths and what kernels print may be in any encoding.
py::str text_of(const std::string& bytes) {
  return py::reinterpret_steal<py::str>(
      PyUnicode_DecodeUTF8(bytes.data(), std::ssize(bytes), "replace"));
}

template <std::string Outcome::* kMember>
py::str outcome_text(const Outcome& outcome) {
  return text_of(outcome.*kMember);
}

void add_errors(py::module_& module) {
  static const py::handle input_error =
      PyErr_NewExceptionWithDoc("kiln.InputError", "Bad usage or input; `kiln` would exit with 2.",
                                PyExc_ValueError, nullptr);
  module.attr("InputError") = input_error;
  py::register_local_exception_translator([](std::exception_ptr thrown) {
    try {
      std::rethrow_exception(std::move(thrown));
    } catch (const InputError& error) {
      PyErr_SetObject(input_error.ptr(), text_of(error.what()).ptr());
    }
  });
}

void add_types(py::module_& module) {
  py::class_<DataType::Member>(module, "Member")
      .def_readonly("name", &DataType::Member::name)
      .def_readonly("offset", &DataType::Member::offset)
      .def_readonly("type", &DataType::Member::type)
      .def_readonly("first_bit", &DataType::Member::first_bit)
      .def_readonly("bits", &DataType::Member::bits);
  py::class_<DataType>(module, "DataType")
      .def_readonly("name", &DataType::name)
      .def_readonly("bytes", &DataType::bytes)
      .def_readonly("element", &DataType::element)
      .def_readonly("count", &DataType::count)
      .def_readonly("members", &DataType::members)
      .def_readonly("enumerators", &DataType::enumerators)
      .def_property_readonly("kind",
                             [](const DataType& type) {
                               constexpr const char* kKinds[] = {"number", "pointer", "reference",
                                                                 "array", "structure"};
                               return kKinds[index_of(type.kind)];
                             })
      .def_property_readonly("number", [](const DataType& type) {
        return type.number == Type::none ? "f64" : name_of(type.number);
      });
}

void add_images(py::module_& module) {
  py::class_<Settings>(module, "Settings")
      .def(py::init<const NamedTexts&>())
      .def_readonly("devices", &Settings::devices);
  module.def("takes_several", takes_several);
  py::class_<Image>(module, "Image")
      .def(py::init<const std::string&, const Settings&>(), Unlocked())
      .def_property_readonly("is_compiled", &Image::is_compiled)
      .def_property_readonly("kernels", &Image::kernels)
      .def("parameters", &Image::parameters)
      .def(
          "parameter_types",
          [](Image& image, std::string_view name) { return image.types().parameter_types(name); },
          kOfTheImage)
      .def(
          "types_with_member",
          [](Image& image, std::string_view name) { return image.types().types_with_member(name); },
          kOfTheImage)
      .def(
          "type_named",
          [](Image& image, std::string_view name) { return image.types().type_named(name); },
          kOfTheImage);
}

void add_memory(py::module_& module) {
  py::class_<Device>(module, "Device")
      .def(py::init<const Settings&>())
      .def("allocate", &Device::allocate)
      .def("release", &Device::release)
      .def("write", &Device::write, Unlocked())
      .def("read", &Device::read, Unlocked());
  py::class_<Memory>(module, "Memory")
      .def(py::init<>())
      .def_readwrite("data", &Memory::data)
      .def_readwrite("is_input", &Memory::is_input)
      .def_readwrite("keeps_results", &Memory::keeps_results)
      .def_readwrite("writable", &Memory::writable)
      .def_readwrite("golden", &Memory::golden);
  py::class_<Buffer, Memory>(module, "Buffer")
      .def(py::init([](std::string name, size_t argument, unsigned device, uint64_t bytes) {
        return Buffer{{}, std::move(name), argument, device, bytes};
      }))
      .def_readwrite("name", &Buffer::name)
      .def_readwrite("resident_at", &Buffer::resident_at)
      .def_readwrite("type", &Buffer::type)
      .def_readwrite("shape", &Buffer::shape);
}

void add_runs(py::module_& module) {
  py::class_<Argument>(module, "Argument").def_property_readonly("bits", [](const Argument& own) {
    return own.value.bits;
  });
  module.def("scalar", scalar);
  module.def("structure", structure);
  module.def("pointer",
             [](size_t buffer, uint64_t offset) { return Argument{{.bits = offset}, buffer}; });
  py::class_<Outcome>(module, "Outcome")
      .def_readonly("exit_status", &Outcome::exit_status)
      .def_readonly("warnings", &Outcome::warnings)
      .def_readonly("stored", &Outcome::stored)
      .def_readonly("unwritable", &Outcome::unwritable)
      .def_property_readonly("report", outcome_text<&Outcome::report>)
      .def_property_readonly("diagnostics", outcome_text<&Outcome::diagnostics>)
      .def_property_readonly("summary", outcome_text<&Outcome::summary>)
      .def_property_readonly("printed", outcome_text<&Outcome::printed>)
      .def_property_readonly("profile", outcome_text<&Outcome::profile>)
      .def_property_readonly("page", outcome_text<&Outcome::page>);
  py::class_<Execution>(module, "Execution")
      .def_readonly("outcome", &Execution::outcome)
      .def("debug", &Execution::debug, Unlocked())
      .def("store_results", &Execution::store_results, Unlocked())
      .def("close", &Execution::close, Unlocked());
  py::class_<StopSource>(module, "StopSource")
      .def(py::init<>())
      .def("request", [](StopSource& stop) { stop.requested = true; });
  module.def(
      "launch",
      [](const Settings& settings, const Device* device, const Image& image, std::string kernel,
         uint32_t blocks, std::vector<Buffer> buffers, std::vector<std::vector<Argument>> arguments,
         bool profile, const StopSource* stop) {
        const Launch what{std::move(kernel), blocks, std::move(buffers), std::move(arguments)};
        return launch(settings, device, image, what, profile, poll_for(stop));
      },
      Unlocked());
  module.def(
      "run",
      [](const Settings& settings, const std::string& path, bool profile) {
        return run_file(settings, path, profile, poll_for(nullptr));
      },
      Unlocked());
}

void add_operators(py::module_& module) {
  py::class_<OperatorTensor>(module, "OperatorTensor")
      .def(py::init<std::string, std::string, std::vector<uint64_t>, std::string, uintptr_t>())
      .def_readonly("parameter", &OperatorTensor::parameter)
      .def_readonly("type", &OperatorTensor::type)
      .def_readonly("shape", &OperatorTensor::shape);
  py::class_<OperatorLaunch>(module, "OperatorLaunch")
      .def("buffers", &OperatorLaunch::buffers)
      .def("outputs", &OperatorLaunch::outputs)
      .def("is_input", &OperatorLaunch::is_input)
      .def("description", [](const OperatorLaunch& own) { return text_of(own.description()); })
      .def(
          "run",
          [](const OperatorLaunch& own, const Settings& settings, std::vector<Memory> memory,
             bool profile) {
            return own.run(settings, std::move(memory), profile, poll_for(nullptr));
          },
          Unlocked());
  py::class_<Operator>(module, "Operator")
      .def(py::init<const std::string&, const std::string&, const Settings&>(), Unlocked())
      .def("name", &Operator::name)
      .def("describe", [](const Operator& own) { return text_of(own.describe()); })
      .def("inputs", &Operator::inputs)
      .def("outputs", &Operator::outputs)
      .def("attributes", &Operator::attributes)
      .def("prepare", &Operator::prepare, Unlocked());
}

}  // namespace
}  // namespace kiln::python

PYBIND11_MODULE(_native, module) {
  using namespace kiln::python;
  module.attr("version") = kiln::kVersion;
  module.attr("max_blocks") = max_blocks();
  module.attr("default_chip") = default_chip();
  add_errors(module);
  add_types(module);
  add_images(module);
  add_memory(module);
  add_runs(module);
  add_operators(module);
}
