#include <algorithm>
#include <istream>

#include "armnn/src/files/read.hpp"
#include "armnn/src/network.hpp"
#include "armnn/src/types.hpp"
#include "armnnDeserializer/IDeserializer.hpp"

namespace armnnDeserializer {
namespace {

namespace detail = armnn::detail;

/// From its start, as in Arm NN; or from where it stands, if it cannot seek.
std::vector<std::uint8_t> contents_of(std::istream& stream) {
  detail::check<armnn::ParseException>(!stream.fail(),
                                       "the stream cannot be read; was its file opened?");
  if (!stream.seekg(0)) stream.clear();
  constexpr std::streamsize piece = 1 << 16;
  std::vector<std::uint8_t> bytes;
  while (stream.good()) {
    const std::size_t start = bytes.size();
    bytes.resize(start + piece);
    const std::streamsize count =
        stream.rdbuf()->sgetn(reinterpret_cast<char*>(&bytes[start]), piece);
    bytes.resize(start + count);
    if (count < piece) break;
  }
  return bytes;
}

template <class Bindings>
BindingPointInfo named_in(const Bindings& bindings, const std::string& name, const char* role) {
  std::string known;
  for (const auto& [candidate, binding] : bindings) {
    if (candidate == name) return binding;
    known += fmt::format(" \"{}\"", candidate);
  }
  detail::fail<armnn::ParseException>("the network has no {} named \"{}\"; it has{}", role, name,
                                      known.empty() ? " none" : known);
}

}  // namespace

IDeserializer* IDeserializer::CreateRaw() { return new IDeserializer; }
IDeserializerPtr IDeserializer::Create() { return {CreateRaw(), &Destroy}; }
void IDeserializer::Destroy(IDeserializer* deserializer) { delete deserializer; }

armnn::INetworkPtr IDeserializer::CreateNetworkFromBinary(const std::vector<std::uint8_t>& bytes) {
  inputs_.clear();
  outputs_.clear();
  detail::check(!bytes.empty(), "the .armnn file is empty");
  armnn::INetworkPtr network = detail::files::read_network(bytes);
  for (const detail::Layer& layer : detail::Access::network_of(*network).layers) {
    if (layer.type == armnn::LayerType::Input) {
      inputs_.push_back({layer.name, {layer.binding, layer.outputs[0].GetTensorInfo()}});
    } else if (layer.type == armnn::LayerType::Output) {
      outputs_.push_back({layer.name, {layer.binding, layer.inputs[0].GetTensorInfo()}});
    }
  }
  return network;
}

armnn::INetworkPtr IDeserializer::CreateNetworkFromBinary(std::istream& stream) {
  inputs_.clear();
  outputs_.clear();
  try {
    return CreateNetworkFromBinary(contents_of(stream));
  } catch (const std::ios_base::failure& error) {
    detail::fail<armnn::ParseException>("the stream cannot be read: {}", error.what());
  }
}

BindingPointInfo IDeserializer::GetNetworkInputBindingInfo(unsigned int /*layer*/,
                                                           const std::string& name) const {
  return named_in(inputs_, name, "input");
}

BindingPointInfo IDeserializer::GetNetworkOutputBindingInfo(unsigned int /*layer*/,
                                                            const std::string& name) const {
  return named_in(outputs_, name, "output");
}

}  // namespace armnnDeserializer
