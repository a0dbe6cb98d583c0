# Used by this project's build and by its installed package.

# gRPC's own dependencies are found by compiling C.
enable_language(C)

# Only protobuf's own package knows that it needs Abseil, but Debian's protobuf comes without one.
find_package(Protobuf CONFIG QUIET)
if(NOT Protobuf_FOUND)
  find_package(Protobuf MODULE REQUIRED)
endif()
find_package(gRPC CONFIG REQUIRED)
find_package(Threads REQUIRED)

# A gRPC from conda needs the C++ library beside it, which may be newer than the compiler's.
get_target_property(PLAYCALL_GRPC_LIBRARY gRPC::grpc++ LOCATION)
cmake_path(GET PLAYCALL_GRPC_LIBRARY PARENT_PATH PLAYCALL_GRPC_FOLDER)
