#include "json.hpp"
#include "survey.hpp"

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

Json plan_json(const Survey& survey, const Profile& plan) {
  Json inputs = Json::array();
  for (const TensorType& type : survey.planned_inputs) inputs.push_back(type_json(type));
  Json steps = Json::array();
  for (const Profile::Step& step : plan.steps) {
    steps.push_back({{"nodes", step.nodes},
                     {"backend", step.backend},
                     {"kernel", step.kernel},
                     {"is_copy", step.is_copy},
                     {"is_fallback", step.is_fallback}});
  }
  return {{"inputs", inputs},
          {"float_products", survey.float_products},
          {"integer_products", survey.integer_products},
          {"arena_bytes", plan.arena_bytes},
          {"steps", steps}};
}

}  // namespace

std::string to_json(const Survey& survey) {
  Json json = {{"model", survey.model}, {"blockers", survey.blockers}};
  if (!survey.blockers.empty()) return dump(json) + '\n';

  Json operators = Json::object();
  for (const auto& [label, count] : survey.operators) operators[label] = count;
  Json nodes = Json::array();
  for (const auto& [label, name, attributes, backend] : survey.nodes) {
    nodes.push_back({{"operator", label},
                     {"name", name},
                     {"attributes", attributes},
                     {"backend", backend.empty() ? Json() : Json(backend)}});
  }
  json.update({{"inputs", ports_json(survey.inputs)},
               {"outputs", ports_json(survey.outputs)},
               {"signatures", survey.signatures},
               {"has_state", survey.has_state},
               {"operators", operators},
               {"weight_elements", survey.weight_elements},
               {"weight_bytes", survey.weight_bytes},
               {"nodes", nodes},
               {"plan", survey.plan ? plan_json(survey, *survey.plan) : Json()}});
  if (!survey.plan) json["why_no_plan"] = survey.why_no_plan;
  return dump(json) + '\n';
}

}  // namespace junco::cli
