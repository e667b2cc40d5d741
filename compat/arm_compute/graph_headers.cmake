# The graph API's forwarding headers. See forwarding_headers.cmake.

forward_to(graph/Tensor graph/ITensorAccessor graph/ITensorHandle)
forward_to(graph/Graph graph/Edge)
forward_to(graph/GraphManager graph/GraphContext graph/IGraphMutator graph/PassManager)
forward_to(graph/Utils graph/algorithms/Algorithms graph/algorithms/TopologicalSort)
forward_to(graph/printers/DotGraphPrinter graph/IGraphPrinter graph/printers/Printers)
foreach(name ILayer IStream IStreamOperators SubStream Types)
  forward_to(graph/frontend/Stream graph/frontend/${name})
endforeach()
foreach(name DepthConcatSubTensor GroupedConvolution InPlaceOperation NodeExecutionMethod NodeFusion
    SplitLayerSubTensor SyntheticDataType)
  forward_to(graph/mutators/GraphMutators graph/mutators/${name}Mutator)
endforeach()

forward_to(graph/nodes/Nodes graph/nodes/NodesFwd)
foreach(family arithmetic detection movement products)
  set(file ${source_folder}/graph/nodes/${family}.h)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${file})
  file(READ ${file} text)
  string(REGEX MATCHALL "class [A-Za-z0-9]+Node[ \n]" names "${text}")
  list(TRANSFORM names REPLACE "class (.*)[ \n]" "graph/nodes/\\1")
  forward_to(graph/nodes/${family} ${names})
endforeach()
