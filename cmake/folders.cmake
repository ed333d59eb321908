# One target a folder. It sees the headers of the targets it names, and no others. Where a feature
# is left out, the file in an absent/ folder takes its place, and says so when it is asked for.
function(weir_folder name folder)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.c)
  add_library(weir_${name} OBJECT EXCLUDE_FROM_ALL ${sources})
  target_include_directories(weir_${name} PUBLIC ${folder})
  target_link_libraries(weir_${name} PUBLIC ${ARGN})
endfunction()

# Adds the sources of more folders to a target.
function(weir_subfolders name)
  list(TRANSFORM ARGN APPEND /*.c OUTPUT_VARIABLE patterns)
  file(GLOB sources CONFIGURE_DEPENDS ${patterns})
  target_sources(weir_${name} PRIVATE ${sources})
endfunction()

add_library(weir_include INTERFACE)
target_include_directories(weir_include INTERFACE include)

weir_folder(base base weir_include Threads::Threads m)
weir_folder(kernels kernels weir_base)
if(WEIR_SANITIZE)
  target_compile_definitions(weir_kernels PRIVATE SANITIZED)
endif()
weir_folder(storage storage weir_base needs::uring needs::xxhash)
weir_subfolders(storage storage/spill)
target_include_directories(weir_storage PUBLIC storage/spill)
weir_folder(graphs graphs weir_include)
weir_folder(algorithms apps/algorithms weir_include)

weir_folder(partition partition weir_storage weir_kernels)
weir_subfolders(partition partition/order)
target_include_directories(weir_partition PRIVATE partition/order)
if(WEIR_METIS)
  weir_subfolders(partition partition/metis)
  target_link_libraries(weir_partition PRIVATE needs::metis)
else()
  weir_subfolders(partition partition/absent)
endif()

if(WEIR_SIM)
  weir_folder(sim sim weir_base needs::jansson)
  weir_subfolders(sim sim/cycle sim/opencl sim/ptx sim/sdam sim/timing sim/warp)
  weir_embed_sources(sim sim/ptx/builtins.cl)
  weir_embed_table(sim builtin_gpus sim/models/c2050.json sim/models/v100.json
                   sim/models/a100.json sim/models/h100.json)
  # It implements OpenCL, and calls none of it.
  target_include_directories(weir_sim PUBLIC ${WEIR_OPENCL_INCLUDE_DIRS})
else()
  weir_folder(sim sim/absent weir_base)
endif()

# It calls the simulator only through weir_sim.h, and so is not given its headers.
weir_folder(engine engine weir_storage weir_kernels ${CMAKE_DL_LIBS})
weir_subfolders(engine engine/cpu engine/energy engine/results)
target_include_directories(weir_engine PUBLIC engine/energy engine/results)
file(GLOB device_kernels CONFIGURE_DEPENDS kernels/*.cl)
weir_embed_sources(kernels ${device_kernels})
if(WEIR_OPENCL)
  weir_subfolders(engine engine/opencl)
  target_include_directories(weir_engine PUBLIC engine/opencl)
  target_link_libraries(weir_engine PUBLIC needs::opencl)
else()
  weir_subfolders(engine engine/absent)
endif()

set(format_folders formats/arrow formats/bytes formats/graphs formats/tables formats/writers)
weir_folder(formats formats weir_partition weir_engine needs::archive needs::zlib needs::bz2
            needs::lzma needs::zstd needs::csv)
weir_subfolders(formats ${format_folders})
target_include_directories(weir_formats PUBLIC ${format_folders})

# It runs the algorithms through the public API.
weir_folder(check check weir_engine)

set(library weir_base weir_kernels weir_storage weir_partition weir_sim weir_engine weir_formats
            weir_graphs weir_algorithms weir_check)

if(NOT WEIR_COMMAND)
  return()
endif()

weir_folder(report report weir_include needs::jansson m)

if(WEIR_OPENCL)
  weir_folder(studies apps/studies weir_report needs::zlib)
  target_link_libraries(weir_studies PRIVATE needs::opencl)
  file(GLOB study_kernels CONFIGURE_DEPENDS apps/studies/*.cl)
  weir_embed_sources(studies ${study_kernels} apps/studies/weir_pool.h)
else()
  weir_folder(studies apps/studies/absent weir_report)
  target_include_directories(weir_studies PUBLIC apps/studies)
endif()

weir_folder(bench apps/bench weir_report needs::xxhash)
file(GLOB peer_files CONFIGURE_DEPENDS apps/bench/peers/*.json)
weir_embed_table(bench builtin_peers ${peer_files})
weir_embed_sources(bench apps/bench/own.json apps/bench/peers/adapter.py)

weir_folder(cli apps/cli weir_include weir_report weir_studies weir_bench)
