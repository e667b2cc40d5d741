#include <ostream>

#include "armnn/Logging.hpp"
#include "armnn/src/files/write.hpp"
#include "armnn/src/raise/raise.hpp"
#include "armnn/src/types.hpp"
#include "armnnSerializer/ISerializer.hpp"

namespace armnnSerializer {

namespace detail = armnn::detail;

ISerializer* ISerializer::CreateRaw() { return new ISerializer; }
ISerializerPtr ISerializer::Create() { return {CreateRaw(), &Destroy}; }
void ISerializer::Destroy(ISerializer* serializer) { delete serializer; }

void ISerializer::Serialize(const armnn::INetwork& network) {
  file_.clear();
  const detail::Network& given = detail::Access::network_of(network);
  if (!given.parsed) {
    file_ = detail::files::write_network(given);
    return;
  }
  const detail::raise::Raised raised = detail::raise::raise(*given.parsed);
  detail::check(raised.obstacle.empty(), "{}", raised.obstacle);
  if (raised.resets_state) {
    ARMNN_LOG(warning)
        << "the model keeps its recurrent state, but in the file each run starts from zeros";
  }
  file_ = detail::files::write_network(*raised.network);
}

bool ISerializer::SaveSerializedToStream(std::ostream& stream) {
  stream.write(reinterpret_cast<const char*>(file_.data()),
               static_cast<std::streamsize>(file_.size()));
  return !file_.empty() && stream.flush().good();
}

}  // namespace armnnSerializer
