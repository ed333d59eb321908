# libweir.so and libweir.a. Neither has a global symbol but those of the public headers.
list(TRANSFORM library REPLACE ".+" "$<TARGET_OBJECTS:\\0>" OUTPUT_VARIABLE library_objects)
add_library(weir_shared SHARED ${library_objects})
add_library(weir_static STATIC ${library_objects})
add_library(weir::weir ALIAS weir_shared)
add_library(weir::static ALIAS weir_static)
foreach(target weir_shared weir_static)
  set_target_properties(${target} PROPERTIES OUTPUT_NAME weir)
  target_include_directories(${target} INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
  if(NOT WEIR_INSTALL)
    set_target_properties(${target} PROPERTIES EXCLUDE_FROM_ALL ON)
  endif()
endforeach()

set(symbols ${CMAKE_CURRENT_LIST_DIR}/weir.map)
target_link_libraries(weir_shared PRIVATE ${needs})
target_link_options(weir_shared PRIVATE LINKER:--version-script=${symbols},--no-undefined-version)
set_target_properties(weir_shared PROPERTIES EXPORT_NAME weir LINK_DEPENDS ${symbols}
                      VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})

# Visibility means nothing between the members of an archive, so file_open would collide with a
# host's. The members are therefore joined into one, whose hidden symbols are made local.
set(archive $<TARGET_FILE:weir_static>)
add_custom_command(TARGET weir_static POST_BUILD VERBATIM
                   COMMAND ${CMAKE_LINKER} -r --whole-archive ${archive} -o weir.o
                   COMMAND ${CMAKE_OBJCOPY} --localize-hidden weir.o
                   COMMAND ${CMAKE_COMMAND} -E rm ${archive}
                   COMMAND ${CMAKE_AR} crs ${archive} weir.o)
target_link_libraries(weir_static INTERFACE "$<BUILD_INTERFACE:${needs}>"
                                            "$<INSTALL_INTERFACE:${needed_flags}>")
set_target_properties(weir_static PROPERTIES EXPORT_NAME static)
