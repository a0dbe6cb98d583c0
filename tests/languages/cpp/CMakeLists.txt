# Takes the client in as a game's own project would.
cmake_minimum_required(VERSION 3.21)
project(drivers LANGUAGES CXX)

add_subdirectory(../../../clients/cpp playcall)
target_compile_options(playcall PRIVATE -Wall -Wextra)

add_executable(agents_driver agents_driver.cc)
target_link_libraries(agents_driver PRIVATE playcall)
