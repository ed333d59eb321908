# Each NAME_fuzz.c is a libFuzzer target, with its first inputs in seeds/NAME. They are always
# compiled, so that they keep in step with the library, and with WEIR_FUZZ they are linked.
add_library(weir_fuzz_harness OBJECT harness.c reading.c ../support/forgery.c)
target_include_directories(weir_fuzz_harness PUBLIC ../support)
target_link_libraries(weir_fuzz_harness PUBLIC weir_internal)

add_custom_target(fuzzers)
file(GLOB targets CONFIGURE_DEPENDS *_fuzz.c)
foreach(source IN LISTS targets)
  get_filename_component(program ${source} NAME_WE)
  if(WEIR_FUZZ)
    add_executable(${program} ${source})
    target_link_options(${program} PRIVATE -fsanitize=fuzzer)
  else()
    add_library(${program} OBJECT ${source})
  endif()
  target_link_libraries(${program} PRIVATE weir_fuzz_harness)
  add_dependencies(fuzzers ${program})
endforeach()

if(WEIR_FUZZ)
  target_compile_definitions(weir_formats PRIVATE FUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION)
  # Only the code that meets a file's bytes guides the search; the rest runs at full speed.
  foreach(folder weir_kernels weir_storage weir_engine weir_formats weir_algorithms)
    target_compile_options(${folder} PRIVATE -fsanitize=fuzzer-no-link)
  endforeach()
endif()
