# The injector replaces calls of libc, so only these suites link it.
add_library(weir_test_faults OBJECT injector.c sweep.c)
target_link_libraries(weir_test_faults PUBLIC weir_test_support ${CMAKE_DL_LIBS})
set_source_files_properties(injector.c PROPERTIES COMPILE_OPTIONS "-fno-sanitize=all;-U_FORTIFY_SOURCE")
foreach(suite import run kill)
  target_link_libraries(faults_${suite}_test PRIVATE weir_test_faults)
endforeach()
