# The Python package's library, which holds the command too. With WEIR_PYTHON, a Python that has
# cffi, the target weir_package makes python/ in the build folder: the package, and bin/weir.
set(assembled ${PROJECT_BINARY_DIR}/python)
add_library(weir_python MODULE EXCLUDE_FROM_ALL python/bridge.c)
target_link_libraries(weir_python PRIVATE weir_cli weir_studies weir_bench weir_report ${library})
# So that it calls itself, even in a process that has loaded another libweir.
target_link_options(weir_python PRIVATE LINKER:-Bsymbolic)
set_target_properties(weir_python PROPERTIES OUTPUT_NAME weir-python
                                             LIBRARY_OUTPUT_DIRECTORY ${assembled}/weir)

if(SKBUILD)
  set(WEIR_PYTHON ${Python_EXECUTABLE})
  install(TARGETS weir_python DESTINATION weir)
  install(FILES ${assembled}/weir/_declarations.py DESTINATION weir)
endif()
if(NOT WEIR_PYTHON)
  return()
endif()

set(declared include/weir.h include/weir_arrow.h python/bridge.h apps/cli/result_page.h)
add_custom_command(OUTPUT ${assembled}/weir/_declarations.py VERBATIM
                   COMMAND ${WEIR_PYTHON} python/declare.py ${assembled}/weir/_declarations.py
                           ${declared}
                   WORKING_DIRECTORY ${PROJECT_SOURCE_DIR} DEPENDS python/declare.py ${declared})
add_custom_target(weir_package DEPENDS weir_python ${assembled}/weir/_declarations.py)

file(GLOB modules CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}/python python/weir/*.py)
foreach(module IN LISTS modules)
  configure_file(python/${module} ${assembled}/${module} COPYONLY)
endforeach()
configure_file(python/launcher.in ${assembled}/bin/weir @ONLY)
