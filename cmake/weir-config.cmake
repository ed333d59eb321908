# For find_package(weir): weir::weir is the shared library, and weir::static the static one.
include("${CMAKE_CURRENT_LIST_DIR}/weir-targets.cmake")
