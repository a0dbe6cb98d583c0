cmake_minimum_required(VERSION 3.21)
project(playcall LANGUAGES C CXX)

set(PLAYCALL_PROTOS "${CMAKE_CURRENT_SOURCE_DIR}/../../protos" CACHE PATH "The folder that holds playcall/v1/*.proto")

# Only protobuf's own package knows that it needs Abseil, but Debian's protobuf comes without one.
find_package(Protobuf CONFIG QUIET)
if(NOT Protobuf_FOUND)
  find_package(Protobuf MODULE REQUIRED)
endif()
find_package(gRPC CONFIG REQUIRED)
find_package(Threads REQUIRED)

# Stubs work only with the protobuf that wrote them, so each build writes its own.
set(stubs "${CMAKE_CURRENT_BINARY_DIR}/playcall/v1")
set(stub_sources
  "${stubs}/tensor.pb.cc" "${stubs}/policy_spec.pb.cc" "${stubs}/policy_service.pb.cc"
  "${stubs}/policy_service.grpc.pb.cc")
file(GLOB protos "${PLAYCALL_PROTOS}/playcall/v1/*.proto")
add_custom_command(
  OUTPUT ${stub_sources}
  COMMAND protobuf::protoc "--proto_path=${PLAYCALL_PROTOS}" --cpp_out=. --grpc_out=.
          "--plugin=protoc-gen-grpc=$<TARGET_FILE:gRPC::grpc_cpp_plugin>" ${protos}
  DEPENDS ${protos}
  VERBATIM)

add_library(playcall STATIC playcall/agents.cc ${stub_sources})
target_compile_features(playcall PUBLIC cxx_std_17)
target_include_directories(playcall PUBLIC "${CMAKE_CURRENT_SOURCE_DIR}" PRIVATE "${CMAKE_CURRENT_BINARY_DIR}")
target_link_libraries(playcall PRIVATE gRPC::grpc++ protobuf::libprotobuf Threads::Threads)
# Packaged builds of Abseil lack a function that its headers call without NDEBUG.
target_compile_definitions(playcall PRIVATE NDEBUG)
# A gRPC from conda needs the C++ library beside it, which may be newer than the compiler's.
get_target_property(grpc_library gRPC::grpc++ LOCATION)
cmake_path(GET grpc_library PARENT_PATH grpc_folder)
target_link_directories(playcall INTERFACE "${grpc_folder}")

add_executable(cartpole cartpole.cc)
target_link_libraries(cartpole PRIVATE playcall)
