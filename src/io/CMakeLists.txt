# Tensor, image, sound and label files. Only the command links them, so the library needs none of this.
find_package(PkgConfig REQUIRED)
set(CMAKE_POLICY_DEFAULT_CMP0077 NEW)  # variables set here override the options of a download

# These come only from the system: they, or the codecs that they need, have no CMake project.
find_package(JPEG REQUIRED)
pkg_check_modules(libexif REQUIRED IMPORTED_TARGET libexif)
pkg_check_modules(sndfile REQUIRED IMPORTED_TARGET sndfile>=1.0.28)
pkg_check_modules(speexdsp REQUIRED IMPORTED_TARGET speexdsp)

find_package(PNG 1.6.31 QUIET)
if(PNG_FOUND)
  set(png_library PNG::PNG)
else()
  set(PNG_SHARED OFF)
  set(PNG_TESTS OFF)
  set(PNG_TOOLS OFF)
  set(SKIP_INSTALL_ALL ON)
  junco_require(libpng https://github.com/pnggroup/libpng/archive/refs/tags/v1.6.50.tar.gz
    71158e53cfdf2877bc99bcab33641d78df3f48e6e0daad030afe9cb8c031aa46)
  set(png_library png_static)
endif()

# Debian's CMake package for libzip fails unless its command-line tools are installed too.
pkg_check_modules(system_libzip QUIET IMPORTED_TARGET libzip>=1.6)
if(system_libzip_FOUND)
  set(zip_library PkgConfig::system_libzip)
else()
  foreach(option BUILD_SHARED_LIBS BUILD_TOOLS BUILD_REGRESS BUILD_OSSFUZZ BUILD_EXAMPLES BUILD_DOC
      LIBZIP_DO_INSTALL)
    set(${option} OFF)
  endforeach()
  junco_require(libzip https://github.com/nih-at/libzip/archive/refs/tags/v1.11.4.tar.gz
    4844595615e2436e3cf1ed46a1b260fbdaf8b8fa8f2b594e8b5d8162c696b8b2)
  set(zip_library libzip::zip)
endif()

junco_glob(sources *.cpp)
add_library(junco_io STATIC ${sources})
junco_batch(junco_io)
junco_add_schema(junco_io src io/metadata)
# Optimizing the large JSON header would only slow the build.
set_source_files_properties(label_file.cpp PROPERTIES COMPILE_OPTIONS -O0)
target_link_libraries(junco_io
  PUBLIC junco_engine
  PRIVATE JPEG::JPEG PkgConfig::libexif PkgConfig::sndfile PkgConfig::speexdsp ${png_library}
    ${zip_library} nlohmann_json::nlohmann_json)
target_include_directories(junco_io SYSTEM PRIVATE ${JUNCO_UTFCPP_INCLUDE_DIR})
