# The library unsealed, with its inner headers, for tests that call inside it.
add_library(weir_internal STATIC)
target_link_libraries(weir_internal PUBLIC ${library})

# Never built: it tells the linter how this file is compiled.
add_library(weir_without_metis OBJECT EXCLUDE_FROM_ALL ../partition/absent/metis.c)
target_include_directories(weir_without_metis PRIVATE ../partition/order)
target_link_libraries(weir_without_metis PRIVATE weir_partition)

add_subdirectory(fuzz)
if(NOT WEIR_TESTS)
  return()
endif()

# Each FOLDER/NAME_test.c is a Check suite: the program FOLDER_NAME_test and the test FOLDER/NAME.
pkg_check_modules(CHECK REQUIRED IMPORTED_TARGET check)

file(GLOB support_sources CONFIGURE_DEPENDS support/*.c)
add_library(weir_test_support OBJECT ${support_sources})
target_include_directories(weir_test_support PUBLIC support)
target_compile_definitions(weir_test_support PUBLIC WEIR_COMMAND="$<TARGET_FILE:weir_command>"
                                                    WEIR_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
target_link_libraries(weir_test_support PUBLIC weir_internal PkgConfig::CHECK)

file(GLOB suites CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */*_test.c)
foreach(source IN LISTS suites)
  string(REGEX REPLACE "_test\\.c$" "" suite ${source})
  string(REPLACE "/" "_" program ${suite}_test)
  add_executable(${program} ${source})
  target_link_libraries(${program} PRIVATE weir_test_support)
  target_compile_options(${program} PRIVATE -O1) # more takes longer than it saves
  add_dependencies(${program} weir_command)
  add_test(NAME ${suite} COMMAND ${program})
  set_tests_properties(${suite} PROPERTIES SKIP_RETURN_CODE 77)
  file(STRINGS ${source} long_cases REGEX add_exhaustive_case)
  if(NOT long_cases STREQUAL "")
    set_property(TEST ${suite} APPEND PROPERTY LABELS long)
  endif()
endforeach()

add_dependencies(api_host_test weir_shared)
add_dependencies(sim_sdam_test compare-sdam)
target_compile_definitions(sim_sdam_test PRIVATE COMPARE_SDAM="$<TARGET_FILE:compare-sdam>")
add_dependencies(sim_timing_test compare-hardware)
target_compile_definitions(sim_timing_test
                           PRIVATE COMPARE_HARDWARE="$<TARGET_FILE:compare-hardware>")
add_dependencies(apps_check_bfs_test check-bfs)
target_compile_definitions(apps_check_bfs_test PRIVATE CHECK_BFS="$<TARGET_FILE:check-bfs>")

find_library(OCLGRIND_DRIVER oclgrind-rt-icd PATH_SUFFIXES oclgrind)
target_compile_definitions(devices_oclgrind_test PRIVATE OCLGRIND_DRIVER="${OCLGRIND_DRIVER}")
target_link_libraries(devices_backends_test PRIVATE weir_examples)
target_link_libraries(devices_faults_test PRIVATE ${CMAKE_DL_LIBS})
add_dependencies(devices_command_test weir-example)
add_dependencies(apps_cli_sim_test weir-example)
add_dependencies(apps_writing_test weir-example)
target_link_libraries(apps_writing_test PRIVATE weir_examples)
target_link_libraries(bench_checks_test PRIVATE weir_bench weir_report)
target_link_libraries(report_distribution_test PRIVATE weir_report)
target_link_libraries(report_parts_test PRIVATE weir_report)

add_library(mock_nvml SHARED energy/mock_nvml.c)
set_target_properties(mock_nvml PROPERTIES OUTPUT_NAME nvidia-ml SOVERSION 1
                                           LIBRARY_OUTPUT_DIRECTORY mock)
add_dependencies(energy_meter_test mock_nvml)
target_compile_definitions(energy_meter_test PRIVATE MOCK_NVML="$<TARGET_FILE:mock_nvml>")

# Other programs load it with LD_PRELOAD, before any sanitizer's library.
add_library(driver_shim SHARED devices/shim.c)
target_link_libraries(driver_shim PRIVATE needs::opencl ${CMAKE_DL_LIBS})
target_compile_options(driver_shim PRIVATE -fno-sanitize=all)
target_link_options(driver_shim PRIVATE -fno-sanitize=all)
foreach(suite check drivers)
  target_sources(devices_${suite}_test PRIVATE devices/shim.c devices/shimmed.c)
  target_link_libraries(devices_${suite}_test PRIVATE ${CMAKE_DL_LIBS})
  add_dependencies(devices_${suite}_test driver_shim mock_nvml)
  target_compile_definitions(devices_${suite}_test PRIVATE SHIM="$<TARGET_FILE:driver_shim>"
                                                           MOCK_NVML="$<TARGET_FILE:mock_nvml>")
endforeach()

target_sources(weir_test_support PRIVATE sim/rig.c)
add_dependencies(sim_driver_test weir_driver)
target_link_libraries(sim_clblast_test PRIVATE ${CMAKE_DL_LIBS})
string(COMPARE NOTEQUAL "${WEIR_SANITIZE}" "" sanitized)
target_compile_definitions(sim_driver_test PRIVATE SIMULATOR_VENDORS="${PROJECT_BINARY_DIR}/vendors"
                                                   SANITIZED=${sanitized})
target_compile_definitions(base_limits_test PRIVATE SANITIZED=${sanitized})
target_compile_definitions(formats_windows_test PRIVATE SANITIZED=${sanitized})

foreach(suite cycles moments signals threads)
  target_sources(guest_${suite}_test PRIVATE guest/checks.c)
  target_link_options(guest_${suite}_test PRIVATE LINKER:--wrap=weir_check_cancelled)
endforeach()

# SIMDe passes wide vectors by value, which makes GCC remark on a change in its ABI of long ago.
target_compile_options(kernels_decode_test PRIVATE -Wno-psabi)

# The suites that work the threads hardest, which are worth the time under ThreadSanitizer.
add_custom_target(threaded_tests)
foreach(suite engine/program engine/paging engine/scan guest/cancel guest/disk guest/threads
              partition/builder partition/scale partition/order formats/linear storage/array engine/rows apps/neighbourhood)
  string(REPLACE "/" "_" program ${suite}_test)
  add_dependencies(threaded_tests ${program})
  set_property(TEST ${suite} APPEND PROPERTY LABELS threaded)
endforeach()

add_subdirectory(faults)
