# Takes the client in as a game's own project would.
cmake_minimum_required(VERSION 3.21)
project(drivers LANGUAGES CXX)

# For clang-tidy, which would otherwise assume another standard than the compiler's.
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CXX_EXTENSIONS OFF)

add_compile_options(-Wall -Wextra -Wpedantic -Werror)
set(PLAYCALL_INSTALL ON)
add_subdirectory(../../../clients/cpp playcall)
# Parsing a library's headers once halves the time to compile and to lint it.
set_target_properties(playcall playcall_core playcall_local PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)

add_library(hosts MODULE hosts.cc)
target_link_libraries(hosts PRIVATE ${CMAKE_DL_LIBS})

foreach(source api_checks.cc driver.cc ../../../benchmarks/npcs/game.cc)
  cmake_path(GET source STEM program)
  add_executable(${program} ${source})
  target_link_libraries(${program} PRIVATE playcall::playcall)
endforeach()
target_link_libraries(api_checks PRIVATE playcall::local)
target_link_libraries(driver PRIVATE playcall::local)

add_executable(decision decision.cc)
target_link_libraries(decision PRIVATE playcall::local)
