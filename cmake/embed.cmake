# Puts kernels, GPU models and the like inside the binaries, which then need no file at run time.

# Sets `variable` to a C initialiser of the file's bytes and a NUL.
function(weir_embed file variable)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${file})
  file(READ ${file} bytes HEX)
  string(REGEX REPLACE ".." "0x\\0," bytes ${bytes})
  set(${variable} "{${bytes}0}" PARENT_SCOPE)
endfunction()

# Gives a folder's target the text of each file, as the string NAME_source.
function(weir_embed_sources target)
  foreach(file IN LISTS ARGN)
    get_filename_component(name ${file} NAME_WE)
    weir_embed(${file} text)
    string(APPEND strings "const char ${name}_source[] = ${text};\n")
  endforeach()
  file(CONFIGURE OUTPUT ${target}_sources.c CONTENT "${strings}")
  target_sources(weir_${target} PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/${target}_sources.c)
endfunction()

# Or as a table of names and texts that ends with NULL.
function(weir_embed_table target table)
  foreach(file IN LISTS ARGN)
    get_filename_component(name ${file} NAME_WE)
    weir_embed(${file} text)
    string(APPEND rows "{\"${name}\", (const char[])${text}},\n")
  endforeach()
  file(CONFIGURE OUTPUT ${table}.c CONTENT "const char *const ${table}[][2] = {${rows}{0}};\n")
  target_sources(weir_${target} PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/${table}.c)
endfunction()
