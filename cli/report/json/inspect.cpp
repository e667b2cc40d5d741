#include "report/inspection.hpp"
#include "report/json/json.hpp"

namespace junco::cli {
namespace {

Json ports_json(const std::vector<Port>& ports) {
  Json list = Json::array();
  for (const Port& port : ports) {
    Json json = {{"name", port.name}, {"alias", port.alias}};
    json.update(type_json(port.type));
    const Quantization& quantization = port.type.quantization;
    json["scales"] = quantization.scales();
    json["zero_points"] = quantization.zero_points();
    list.push_back(json);
  }
  return list;
}

Json plan_json(const Inspection& inspection, const Profile& plan) {
  Json inputs = Json::array();
  for (const TensorType& type : inspection.planned_inputs) inputs.push_back(type_json(type));
  Json steps = Json::array();
  for (const Profile::Step& step : plan.steps) {
    steps.push_back({{"nodes", step.nodes},
                     {"backend", step.backend},
                     {"kernel", step.kernel},
                     {"is_copy", step.is_copy},
                     {"is_fallback", step.is_fallback}});
  }
  return {{"inputs", inputs},
          {"float_products", inspection.float_products},
          {"integer_products", inspection.integer_products},
          {"arena_bytes", plan.arena_bytes},
          {"steps", steps}};
}

}  // namespace

std::string to_json(const Inspection& inspection) {
  Json json = {{"model", inspection.model}, {"blockers", inspection.blockers}};
  if (!inspection.blockers.empty()) return dump(json) + '\n';

  Json operators = Json::object();
  for (const auto& [label, count] : inspection.operators) operators[label] = count;
  Json nodes = Json::array();
  for (const auto& [label, name, attributes, backend] : inspection.nodes) {
    nodes.push_back({{"operator", label},
                     {"name", name},
                     {"attributes", attributes},
                     {"backend", backend.empty() ? Json() : Json(backend)}});
  }
  json.update({{"inputs", ports_json(inspection.inputs)},
               {"outputs", ports_json(inspection.outputs)},
               {"signatures", inspection.signatures},
               {"has_state", inspection.has_state},
               {"operators", operators},
               {"weight_elements", inspection.weight_elements},
               {"weight_bytes", inspection.weight_bytes},
               {"nodes", nodes},
               {"plan", inspection.plan ? plan_json(inspection, *inspection.plan) : Json()}});
  if (!inspection.plan) json["why_no_plan"] = inspection.why_no_plan;
  return dump(json) + '\n';
}

}  // namespace junco::cli
