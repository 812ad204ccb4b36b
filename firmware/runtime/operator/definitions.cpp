// From what the operator's sources have registered, to its Definition.
#include "host.h"
#include "register/tilingdata_base.h"

namespace kiln::toolkit {

struct TilingLayout {
  // Adds the class after those that it holds, and gives its name.
  static std::string add(const optiling::TilingDef& data, std::vector<op::TilingStruct>& structs) {
    op::TilingStruct described{data.GetTilingClassName()};
    for (const op::TilingStruct& known : structs) {
      if (known.name == described.name) return known.name;
    }
    for (const auto& field : data.fields_) {
      std::string type = field.type;
      if (field.is_tiling_def) {
        type = add(*static_cast<const optiling::TilingDef*>(data.member(field)), structs);
      } else if (field.save != nullptr) {
        type = type.substr(type.rfind(':') + 1);
      }
      described.members.push_back({type, field.name, field.count, field.save != nullptr});
    }
    structs.push_back(described);
    return described.name;
  }
};

namespace {

struct Registered {
  const ops::OpDef* (*make)() = nullptr;
  std::map<std::string, ops::OpAICoreConfig (*)()> more_configurations;
};

std::map<std::string, Registered>& operators() {
  static std::map<std::string, Registered> all;
  return all;
}

void apply_change(op::Parameter& parameter, const ops::OpParamDef& change) {
  const op::Parameter& given = change.record;
  if (change.has_use) parameter.use = given.use;
  if (!given.types.empty()) {
    std::tie(parameter.types, parameter.free_types) = std::tie(given.types, given.free_types);
  }
  if (!given.formats.empty()) {
    std::tie(parameter.formats, parameter.free_formats) =
        std::tie(given.formats, given.free_formats);
  }
  if (!given.initial_values.empty()) parameter.initial_values = given.initial_values;
  parameter.host_reads_values |= given.host_reads_values;
  parameter.kernel_gives_shape |= given.kernel_gives_shape;
}

std::vector<op::Parameter> merged(const std::deque<ops::OpParamDef>& common,
                                  const std::deque<ops::OpParamDef>& changes) {
  std::vector<op::Parameter> parameters;
  for (const ops::OpParamDef& def : common) parameters.push_back(def.record);
  for (const ops::OpParamDef& change : changes) {
    size_t i = 0;
    while (i < parameters.size() && parameters[i].name != change.record.name) ++i;
    if (i == parameters.size()) parameters.push_back(change.record);
    apply_change(parameters[i], change);
  }
  return parameters;
}

op::Configuration configuration_of(const std::string& soc, const ops::OpDef& def,
                                   ops::OpAICoreConfig chip, const HostFunctions& functions) {
  op::Configuration made{soc, merged(def.kiln_inputs, chip.kiln_inputs),
                         merged(def.kiln_outputs, chip.kiln_outputs), chip.settings["opFile.value"],
                         chip.settings["opInterface.value"]};
  for (size_t i = 0; i < made.inputs.size(); ++i) {
    made.inputs[i].host_reads_values |= functions.inputs_read.count(i) != 0;
  }
  for (size_t i = 0; i < made.outputs.size(); ++i) {
    made.outputs[i].kernel_gives_shape |= functions.shapes_from_kernel.count(i) != 0;
  }
  return made;
}

void add_tiling_structs(op::Definition& definition) {
  const std::string keyed = definition.type + "_";
  for (const auto& [name, make] : tiling_classes()) {
    if (name != definition.type && name.compare(0, keyed.size(), keyed) != 0) continue;
    const std::string added = TilingLayout::add(*make(), definition.tiling_structs);
    if (name == definition.type) definition.default_tiling_struct = added;
  }
}

op::Definition definition_of(const std::string& type, const Registered& registered) {
  const ops::OpDef& def = *registered.make();
  const HostFunctions& functions = host_functions(type);
  op::Definition definition{type};
  auto chips = def.kiln_cores.configurations;
  for (const auto& [soc, make] : registered.more_configurations) chips[soc] = make();
  for (const auto& [soc, chip] : chips) {
    definition.configurations.push_back(configuration_of(soc, def, chip, functions));
  }
  for (const ops::OpAttrDef& each : def.kiln_attributes)
    definition.attributes.push_back(each.record);
  add_tiling_structs(definition);
  definition.has_tiling = functions.tile != nullptr;
  definition.infers_shapes = functions.infer_shapes != nullptr;
  definition.uses_hccl = def.kiln_collectives.has_group;
  return definition;
}

}  // namespace

bool add_operator(const char* type, const ops::OpDef* (*make)()) {
  operators()[type].make = make;
  return true;
}

bool add_configuration(const char* type, const char* soc, ops::OpAICoreConfig (*make)()) {
  operators()[type].more_configurations[soc] = make;
  return true;
}

void construct_operator(const std::string& type) { operators().at(type).make(); }

std::vector<op::Definition> definitions() {
  std::vector<op::Definition> all;
  for (const auto& [type, registered] : operators()) {
    if (registered.make != nullptr) all.push_back(definition_of(type, registered));
  }
  return all;
}

}  // namespace kiln::toolkit
