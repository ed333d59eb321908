# The command, the simulator's driver, the examples and the experiments.
if(WEIR_COMMAND)
  # Static, so that it runs from any prefix.
  add_executable(weir_command apps/main.c)
  target_link_libraries(weir_command PRIVATE weir_cli weir_studies weir_bench weir_report
                                             weir::static)
  set_target_properties(weir_command PROPERTIES OUTPUT_NAME weir)
endif()

# The simulator for other OpenCL programs, and a vendor file for use without installing.
if(WEIR_COMMAND AND WEIR_SIM)
  add_library(weir_driver MODULE sim/driver/driver.c)
  set(symbols ${CMAKE_CURRENT_LIST_DIR}/driver.map)
  target_link_libraries(weir_driver PRIVATE weir_sim weir_report weir_base)
  target_link_options(weir_driver PRIVATE LINKER:--version-script=${symbols},-Bsymbolic,-z,nodelete)
  set_target_properties(weir_driver PROPERTIES OUTPUT_NAME weir-sim LINK_DEPENDS ${symbols})
  file(GENERATE OUTPUT vendors/weir-sim.icd CONTENT "$<TARGET_FILE:weir_driver>\n")
endif()

if(WEIR_EXAMPLES)
  add_library(weir_examples OBJECT apps/examples/widest_path.c apps/examples/hits.c
                                   apps/examples/layers.c apps/examples/total_hops.c)
  target_include_directories(weir_examples PUBLIC apps/examples)
  target_link_libraries(weir_examples PUBLIC weir_include m)
  add_executable(weir-example apps/examples/main.c)
  target_link_libraries(weir-example PRIVATE weir_examples weir::weir)
  add_executable(weir-embedding apps/examples/embedding.c)
  target_link_libraries(weir-embedding PRIVATE weir::weir Threads::Threads m)

  add_executable(check-bfs apps/experiments/check_bfs.c)
  target_link_libraries(check-bfs PRIVATE weir::static Threads::Threads)
  add_executable(cancel-latency apps/experiments/cancel_latency.c)
  target_link_libraries(cancel-latency PRIVATE ${library})
  target_link_options(cancel-latency PRIVATE LINKER:--wrap=weir_check_cancelled)
endif()

if(WEIR_EXAMPLES AND WEIR_SIM)
  add_executable(compare-sdam apps/experiments/sdam/compare.c)
  target_link_libraries(compare-sdam PRIVATE weir_sim weir_base needs::opencl)
  add_executable(compare-hardware apps/experiments/hardware/compare.c
                                  apps/experiments/hardware/bench.c)
  target_link_libraries(compare-hardware PRIVATE weir_sim weir_base needs::opencl)
  add_executable(resident-searches apps/experiments/resident_searches.c)
  target_link_libraries(resident-searches PRIVATE weir::static needs::jansson)
endif()
