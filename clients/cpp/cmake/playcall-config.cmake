include("${CMAKE_CURRENT_LIST_DIR}/dependencies.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/playcall-targets.cmake")
target_link_directories(playcall::playcall INTERFACE "${PLAYCALL_GRPC_FOLDER}")
