# Someone else's project, in C or C++, that builds EXAMPLE with weir: fetched from WEIR_URL, or
# else found where it is installed.
cmake_minimum_required(VERSION 3.18)
project(host LANGUAGES ${LANGUAGE})

if(WEIR_URL)
  include(FetchContent)
  FetchContent_Declare(weir GIT_REPOSITORY ${WEIR_URL} GIT_TAG main)
  FetchContent_MakeAvailable(weir)
else()
  find_package(weir 1.0 REQUIRED)
endif()

set_source_files_properties(${EXAMPLE} PROPERTIES LANGUAGE ${LANGUAGE})
add_executable(shared ${EXAMPLE})
target_link_libraries(shared PRIVATE weir::weir)
add_executable(static ${EXAMPLE})
target_link_libraries(static PRIVATE weir::static)
