#include <fmt/format.h>

#include "io/text.hpp"
#include "report/inspection.hpp"
#include "report/step_nodes.hpp"
#include "report/text_table.hpp"

namespace junco::cli {
namespace {

/// Such as "3.47 M".
std::string with_prefix(double count) {
  for (const char* prefix : {"", "k", "M", "G"}) {
    if (count < 999.5) return fmt::format("{:.3g} {}", count, prefix);
    count /= 1000;
  }
  return fmt::format("{:.3g} T", count);
}

template <class T>
std::string counted(T count, std::string_view unit) {
  const std::string number = with_prefix(static_cast<double>(count));
  return fmt::format("{}{}{}", number, number.ends_with(' ') || unit == "B" ? "" : " ", unit);
}

void add_ports(const std::string& role, const std::vector<Port>& ports, std::vector<Row>& rows) {
  for (const Port& port : ports) {
    const bool has_alias = !port.alias.empty() && port.alias != port.name;
    rows.push_back({role, io::printable(fmt::format("\"{}\"{} {}", port.name,
                                                    has_alias ? " or \"" + port.alias + '"' : "",
                                                    to_string(port.type)))});
  }
}

std::string overview(const Inspection& inspection) {
  std::vector<Row> rows;
  add_ports("input", inspection.inputs, rows);
  add_ports("output", inspection.outputs, rows);
  if (!inspection.signatures.empty())
    rows.push_back({"signatures", io::quoted_list(inspection.signatures)});
  if (inspection.has_state) rows.push_back({"state", "kept from run to run"});
  std::vector<std::string> counts;
  counts.reserve(inspection.operators.size());
  for (const auto& [label, count] : inspection.operators) {
    counts.push_back(fmt::format("{} {}", count, io::printable(label)));
  }
  rows.push_back({"operators", counts.empty() ? "none" : fmt::to_string(fmt::join(counts, ", "))});
  rows.push_back({"weights", counted(inspection.weight_elements, "elements, ") +
                                 counted(inspection.weight_bytes, "B")});
  if (!inspection.plan) {
    rows.push_back({"no plan", io::printable(inspection.why_no_plan)});
    return lay_out(rows, 0);
  }
  std::string shapes;
  for (const TensorType& type : inspection.planned_inputs) shapes += ' ' + to_string(type.shape);
  rows.push_back({"plan", fmt::format("{} steps for{}", inspection.plan->steps.size(),
                                      shapes.empty() ? " no inputs" : shapes)});
  rows.push_back({"products", counted(inspection.float_products, "float, ") +
                                  counted(inspection.integer_products, "integer")});
  rows.push_back({"arena", counted(inspection.plan->arena_bytes, "B")});
  return lay_out(rows, 0);
}

std::string steps(const Profile& plan) {
  std::vector<Row> rows = {{"step", "backend", "note", "result", "nodes"}};
  for (const Profile::Step& step : plan.steps) {
    rows.push_back({std::to_string(rows.size() - 1), step.backend,
                    step.is_fallback ? "FALLBACK"
                    : step.is_copy   ? "COPY"
                                     : "",
                    to_string(step.outputs[0].dtype) + to_string(step.outputs[0].shape),
                    short_nodes(step.nodes)});
  }
  return lay_out(rows, 1);
}

}  // namespace

std::string to_text(const Inspection& inspection) {
  std::string text;
  for (const std::string& blocker : inspection.blockers) {
    text += fmt::format("blocker  {}\n", io::printable(blocker));
  }
  if (!text.empty()) return text;
  return (inspection.plan ? steps(*inspection.plan) + '\n' : "") + overview(inspection);
}

}  // namespace junco::cli
