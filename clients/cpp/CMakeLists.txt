cmake_minimum_required(VERSION 3.21)
project(playcall VERSION 0.1.0 LANGUAGES CXX)

set(PLAYCALL_PROTOS "${CMAKE_CURRENT_SOURCE_DIR}/../../protos" CACHE PATH "The folder that holds playcall/v1/*.proto")
option(PLAYCALL_INSTALL "Install the libraries as a CMake package" ${PROJECT_IS_TOP_LEVEL})
if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()

include(cmake/dependencies.cmake)
include(GNUInstallDirs)
set(package "${CMAKE_INSTALL_LIBDIR}/cmake/playcall")

# Each library is exported by itself, so that a game needs only the dependencies of the one that it links.
function(add_playcall_library target name)
  add_library(${target} STATIC ${ARGN})
  add_library(playcall::${name} ALIAS ${target})
  target_compile_features(${target} PUBLIC cxx_std_17)
  # Engines load a game's code as a shared library.
  set_target_properties(${target} PROPERTIES POSITION_INDEPENDENT_CODE ON EXPORT_NAME ${name})
  if(PLAYCALL_INSTALL)
    install(TARGETS ${target} EXPORT ${name}-targets INCLUDES DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}")
    install(EXPORT ${name}-targets NAMESPACE playcall:: DESTINATION "${package}")
  endif()
endfunction()

add_playcall_library(playcall_core core
  playcall/agent_group.cc
  playcall/agents.cc
  playcall/backend.cc
  playcall/checks.cc
  playcall/json.cc
  playcall/options.cc
  playcall/snapshot_file.cc
  playcall/snapshot_json.cc)
target_include_directories(playcall_core PUBLIC "$<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}>")
target_link_libraries(playcall_core PRIVATE Threads::Threads)

if(PLAYCALL_GRPC_FOLDER)
  # Generated code works only with the protobuf that wrote it, so each build writes its own.
  set(generated "${CMAKE_CURRENT_BINARY_DIR}/generated")
  foreach(name tensor policy_spec policy_service)
    list(APPEND protos "${PLAYCALL_PROTOS}/playcall/v1/${name}.proto")
    list(APPEND generated_sources "${generated}/playcall/v1/${name}.pb.cc")
  endforeach()
  file(MAKE_DIRECTORY "${generated}")
  add_custom_command(
    OUTPUT ${generated_sources}
    COMMAND protobuf::protoc "--proto_path=${PLAYCALL_PROTOS}" "--cpp_out=${generated}" ${protos}
    DEPENDS ${protos}
    VERBATIM)
  # Each has static variables of the same names.
  set_source_files_properties(${generated_sources} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
  if(NOT MSVC)
    set_source_files_properties(${generated_sources} PROPERTIES COMPILE_OPTIONS -w)
  endif()

  add_playcall_library(playcall playcall
    playcall/addresses.cc
    playcall/batch.cc
    playcall/driver.cc
    playcall/messages.cc
    playcall/placement.cc
    playcall/replica_pool.cc
    playcall/scheduler.cc
    playcall/servers.cc
    playcall/transport.cc
    ${generated_sources})
  target_include_directories(playcall SYSTEM PRIVATE "${generated}")
  target_link_libraries(playcall PUBLIC playcall_core PRIVATE gRPC::grpc++ protobuf::libprotobuf)
  target_link_directories(playcall INTERFACE "$<BUILD_INTERFACE:${PLAYCALL_GRPC_FOLDER}>")
  # Packaged builds of Abseil lack a function that its headers call without NDEBUG.
  target_compile_definitions(playcall PRIVATE NDEBUG)

  add_executable(cartpole cartpole.cc)
  target_link_libraries(cartpole PRIVATE playcall)
endif()

if(PLAYCALL_ONNXRUNTIME_FOLDER)
  add_playcall_library(playcall_local local
    playcall/local/hashes.cc
    playcall/local/model.cc
    playcall/local/policy_file.cc
    playcall/local/runner.cc
    playcall/local/spec.cc
    playcall/local/values.cc)
  target_link_libraries(playcall_local PUBLIC playcall_core PRIVATE playcall::onnxruntime)
endif()

if(PLAYCALL_INSTALL)
  include(CMakePackageConfigHelpers)
  set(version_file "${CMAKE_CURRENT_BINARY_DIR}/playcall-config-version.cmake")
  write_basic_package_version_file("${version_file}" COMPATIBILITY SameMajorVersion)
  install(FILES playcall/agents.h DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}/playcall")
  install(FILES cmake/playcall-config.cmake cmake/dependencies.cmake "${version_file}" DESTINATION "${package}")
endif()
