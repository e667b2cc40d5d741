# Each file in families/ is compiled once for each instruction set, into a namespace of that name.
junco_glob(family_files families/*.cpp)
set(all_families)
foreach(file IN LISTS family_files)
  cmake_path(GET file STEM family)
  list(APPEND all_families ${family})
endforeach()
list(REMOVE_ITEM all_families families)
# All that a dot-product extension improves; the rest comes from the set that it extends.
set(dot_families peak gemm gemm_input gemm_stream depthwise block_bytes)
# What g++ inlines depends on the size of the whole file, so the hottest loops are in no batch.
foreach(family ${dot_families} winograd winograd_bytes attention block_floats)
  set_property(SOURCE families/${family}.cpp PROPERTY SKIP_UNITY_BUILD_INCLUSION ON)
endforeach()

# junco_list_macro(<variable> <name> <item>...): the flag for "#define name(X) X(item)...".
function(junco_list_macro variable name)
  list(TRANSFORM ARGN REPLACE "(.+)" "X(\\1)")
  list(JOIN ARGN "" body)
  set(${variable} "-D${name}(X)=${body}" PARENT_SCOPE)
endfunction()

# junco_add_isa(<name> FAMILIES <family>... FLAGS <flag>...)
function(junco_add_isa isa)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "FAMILIES;FLAGS")
  list(TRANSFORM arg_FAMILIES REPLACE "(.+)" "families/\\1.cpp" OUTPUT_VARIABLE sources)
  junco_list_macro(family_list JUNCO_FOR_EACH_FAMILY ${arg_FAMILIES})

  add_library(junco_isa_${isa} INTERFACE)
  target_link_libraries(junco_isa_${isa} INTERFACE junco_settings)
  target_compile_definitions(junco_isa_${isa} INTERFACE JUNCO_ISA=${isa})
  # Optimized in every kind of build: unoptimized, kernels would be unusably slow.
  if(JUNCO_SANITIZE)
    target_compile_options(junco_isa_${isa} INTERFACE -O1 -DJUNCO_SANITIZED ${arg_FLAGS})
  else()
    target_compile_options(junco_isa_${isa} INTERFACE -O2 ${arg_FLAGS})
  endif()

  set(target junco_kernels_${isa})
  add_library(${target} OBJECT families/families.cpp ${sources})
  target_link_libraries(${target} PRIVATE junco_isa_${isa})
  junco_batch(${target})
  set_target_properties(${target} PROPERTIES UNITY_BUILD_BATCH_SIZE 16)
  # Only the list's own file depends on it.
  set_property(SOURCE families/families.cpp APPEND PROPERTY COMPILE_OPTIONS
    "$<$<STREQUAL:$<TARGET_PROPERTY:NAME>,${target}>:${family_list}>")
  set_property(GLOBAL APPEND PROPERTY JUNCO_KERNEL_OBJECTS $<TARGET_OBJECTS:${target}>)
  set_property(GLOBAL APPEND PROPERTY JUNCO_ISAS ${isa})
endfunction()

junco_add_isa(portable FAMILIES ${all_families})
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  set(avx2 -mavx2 -mfma -mf16c -mbmi2
    "$<$<CXX_COMPILER_ID:GNU>:-mno-avx256-split-unaligned-load;-mno-avx256-split-unaligned-store>")
  # g++ 12 warns about the undefined vectors inside its own AVX-512 intrinsics.
  set(avx512 ${avx2} -mavx512f -mavx512bw -mavx512dq -mavx512vl -mprefer-vector-width=512
    "$<$<CXX_COMPILER_ID:GNU>:-Wno-uninitialized;-Wno-maybe-uninitialized>")
  junco_add_isa(avx2 FAMILIES ${all_families} FLAGS ${avx2})
  junco_add_isa(avxvnni FAMILIES ${dot_families} FLAGS ${avx2} -mavxvnni)
  junco_add_isa(avx512 FAMILIES ${all_families} FLAGS ${avx512})
  junco_add_isa(avx512vnni FAMILIES ${dot_families} look_up FLAGS ${avx512} -mavx512vnni)
elseif(CMAKE_SYSTEM_PROCESSOR MATCHES "aarch64|arm64")
  # Scheduling before registers are allotted makes g++ 12 spill what a kernel means to keep in them.
  set(neon -DJUNCO_NEON $<$<CXX_COMPILER_ID:GNU>:-fno-schedule-insns>)
  junco_add_isa(neon FAMILIES ${all_families} FLAGS ${neon} -march=armv8-a)
  junco_add_isa(dotprod FAMILIES ${dot_families} FLAGS ${neon} -march=armv8.2-a+dotprod+fp16)
  junco_add_isa(i8mm FAMILIES peak gemm gemm_input gemm_stream FLAGS ${neon} -march=armv8.2-a+dotprod+i8mm+bf16)
endif()

get_property(isas GLOBAL PROPERTY JUNCO_ISAS)
junco_list_macro(isa_list JUNCO_FOR_EACH_ISA ${isas})
set_property(SOURCE table.cpp DIRECTORY .. PROPERTY COMPILE_OPTIONS ${isa_list})
