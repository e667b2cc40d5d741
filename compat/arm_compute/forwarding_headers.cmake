# Programs include a header for each function and class, where Junco defines a family in one. This
# writes those headers, each of which only includes its family's.

set(source_folder ${CMAKE_CURRENT_LIST_DIR}/include/arm_compute)
set(generated_folder ${CMAKE_CURRENT_BINARY_DIR}/arm_compute/include)

# forward_to(<header> <path>...): the paths are below arm_compute/, without ".h".
function(forward_to header)
  foreach(path ${ARGN})
    file(CONFIGURE OUTPUT ${generated_folder}/arm_compute/${path}.h
      CONTENT "#include \"arm_compute/${header}.h\"\n")
  endforeach()
endfunction()

forward_to(core/Dimensions core/Coordinates core/Strides)
forward_to(core/CoreTypes core/Size2D core/Size3D core/Rounding)
forward_to(core/TensorInfo core/SubTensorInfo)
forward_to(core/Helpers core/WindowIterator)
forward_to(core/Utils core/utils/DataTypeUtils core/utils/DataLayoutUtils core/utils/StringUtils
  core/utils/ActivationFunctionUtils core/utils/FormatUtils core/utils/InterpolationPolicyUtils)
foreach(name FilePrinter IPrinter Logger LoggerRegistry Macros Printers StdPrinter Types)
  forward_to(core/Log core/utils/logging/${name})
endforeach()
forward_to(core/Types function_info/ConvolutionInfo function_info/FullyConnectedLayerInfo
  function_info/GEMMInfo function_info/MatMulInfo function_info/ScatterInfo
  runtime/FunctionDescriptors)
forward_to(runtime/Tensor runtime/ITensorAllocator runtime/SubTensor runtime/TensorAllocator)
forward_to(runtime/Memory runtime/IMemory runtime/IMemoryRegion runtime/MemoryRegion)
forward_to(runtime/MemoryGroup runtime/Allocator runtime/BlobLifetimeManager runtime/IAllocator
  runtime/ILifetimeManager runtime/IMemoryGroup runtime/IMemoryManager runtime/IPoolManager
  runtime/IWeightsManager runtime/MemoryManagerOnDemand runtime/OffsetLifetimeManager
  runtime/PoolManager)
forward_to(runtime/Scheduler runtime/CPP/CPPScheduler runtime/IRuntimeContext
  runtime/NEON/NEScheduler runtime/OMP/OMPScheduler runtime/RuntimeContext runtime/SchedulerFactory
  runtime/SingleThreadScheduler)
forward_to(runtime/IOperator runtime/NEON/INEOperator runtime/OperatorTensor
  runtime/experimental/Types)
forward_to(runtime/CPP/ICPPSimpleFunction runtime/NEON/INESimpleFunctionNoBorder)

set(operators_header ${source_folder}/runtime/experimental/Operators.h)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${operators_header})
file(READ ${operators_header} text)
string(REGEX MATCHALL "JUNCO_ACL_OPERATOR(_CLASS)?\\([A-Za-z0-9]+" operators "${text}")
list(TRANSFORM operators REPLACE "^.*\\(" runtime/experimental/operators/Cpu)
forward_to(runtime/experimental/Operators ${operators} runtime/experimental/operators/CpuElementwise
  runtime/experimental/low_level/CpuGemmAssemblyDispatch)

forward_to(runtime/CL/CLTensor core/CL/ICLTensor runtime/CL/CLBufferAllocator runtime/CL/CLSubTensor
  runtime/CL/CLTensorAllocator)
forward_to(runtime/CL/CLScheduler core/CL/CLCompileContext core/CL/CLKernelLibrary core/CL/CLHelpers
  runtime/CL/CLHelpers)
forward_to(runtime/CL/CLTuner core/CL/CLTypes runtime/CL/CLGEMMHeuristicsHandle runtime/CL/CLTunerTypes
  runtime/CL/CLTypes runtime/CL/ICLTuner runtime/CL/Utils)
forward_to(runtime/CL/CLFunctions runtime/CL/functions/CLComparison
  runtime/CL/functions/CLElementwiseOperations)

include(${CMAKE_CURRENT_LIST_DIR}/graph_headers.cmake)

set(functions runtime/NEON/functions)
forward_to(detail/elementwise ${functions}/NEElementwiseOperations ${functions}/NELogical)
file(GLOB families CONFIGURE_DEPENDS ${source_folder}/detail/*.h)
list(REMOVE_ITEM families ${source_folder}/detail/function.h)
foreach(file ${families})
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${file})
  file(READ ${file} text)
  string(REGEX MATCHALL "JUNCO_ACL_(FUNCTION|CLASS|TEMPLATE|INSTANCE)\\([A-Za-z0-9]+" names "${text}")
  list(TRANSFORM names REPLACE "^.*\\(" ${functions}/NE OUTPUT_VARIABLE on_processor)
  list(TRANSFORM names REPLACE "^.*\\(" runtime/CL/functions/CL OUTPUT_VARIABLE on_device)
  cmake_path(GET file STEM family)
  forward_to(detail/${family} ${on_processor})
  forward_to(runtime/CL/CLFunctions ${on_device})
endforeach()

foreach(name BoxWithNonMaximaSuppressionLimit DetectionOutputLayer DetectionPostProcessLayer
    NonMaximumSuppression Permute Split TopKV Upsample)
  forward_to(runtime/CPP/CPPFunctions runtime/CPP/functions/CPP${name})
endforeach()
foreach(name Crop DeconvolutionLayerUpsample DirectDeconvolutionLayer GEMMDeconvolutionLayer
    IndirectConvolutionLayer NormalizePlanarYUVLayer)
  forward_to(runtime/CL/CLFunctions runtime/CL/functions/CL${name})
endforeach()

# One that an older checkout wrote would be installed over the real header of its name.
file(GLOB_RECURSE written RELATIVE ${source_folder} ${source_folder}/*.h)
list(TRANSFORM written PREPEND ${generated_folder}/arm_compute/)
file(REMOVE ${written})

target_include_directories(junco_arm_compute_engine PUBLIC ${generated_folder})
target_include_directories(junco_arm_compute INTERFACE $<BUILD_INTERFACE:${generated_folder}>)
if(JUNCO_INSTALL)
  install(DIRECTORY ${generated_folder}/ DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/junco/compat)
endif()
