# Used by this project's build and by its installed package. It sets the folder of each library that it finds.
# A game links that folder too, because a library from conda needs the C++ library beside it, which may be newer than
# the compiler's.

# gRPC's own dependencies are found by compiling C.
enable_language(C)
find_package(Threads REQUIRED)

# Only protobuf's own package knows that it needs Abseil, but Debian's protobuf comes without one.
find_package(Protobuf CONFIG QUIET)
if(NOT Protobuf_FOUND)
  find_package(Protobuf MODULE QUIET)
endif()
if(Protobuf_FOUND)
  find_package(gRPC CONFIG QUIET)
endif()
if(gRPC_FOUND)
  get_target_property(PLAYCALL_GRPC_LIBRARY gRPC::grpc++ LOCATION)
  cmake_path(GET PLAYCALL_GRPC_LIBRARY PARENT_PATH PLAYCALL_GRPC_FOLDER)
else()
  message(STATUS "Playcall: gRPC or protobuf was not found, so there is no playcall::playcall for served policies")
endif()

# conda-forge's CMake package for onnxruntime names the wrong folder for its headers, so the files are found directly.
find_path(PLAYCALL_ONNXRUNTIME_HEADERS onnxruntime_cxx_api.h PATH_SUFFIXES onnxruntime onnxruntime/core/session)
find_library(PLAYCALL_ONNXRUNTIME_LIBRARY onnxruntime)
if(PLAYCALL_ONNXRUNTIME_HEADERS AND PLAYCALL_ONNXRUNTIME_LIBRARY)
  cmake_path(GET PLAYCALL_ONNXRUNTIME_LIBRARY PARENT_PATH PLAYCALL_ONNXRUNTIME_FOLDER)
  if(NOT TARGET playcall::onnxruntime)
    add_library(playcall::onnxruntime UNKNOWN IMPORTED)
    set_target_properties(playcall::onnxruntime PROPERTIES
      IMPORTED_LOCATION "${PLAYCALL_ONNXRUNTIME_LIBRARY}"
      INTERFACE_INCLUDE_DIRECTORIES "${PLAYCALL_ONNXRUNTIME_HEADERS}"
      INTERFACE_LINK_DIRECTORIES "${PLAYCALL_ONNXRUNTIME_FOLDER}")
  endif()
elseif(gRPC_FOUND)
  message(STATUS "Playcall: onnxruntime was not found, so there is no playcall::local for policies inside the game")
else()
  message(FATAL_ERROR "Playcall needs gRPC and protobuf for served policies, or onnxruntime for local ones. "
                      "Install either, and add its folder to CMAKE_PREFIX_PATH.")
endif()
