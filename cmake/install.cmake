# What is installed. The tree may be moved afterwards: only the vendor file holds an absolute path.
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

install(TARGETS weir_shared weir_static EXPORT weir
        INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
file(GLOB public_headers include/*.h)
install(FILES ${public_headers} apps/studies/weir_pool.h TYPE INCLUDE)
set(manual ${CMAKE_INSTALL_DATAROOTDIR}/doc/weir)
install(FILES README.md DESTINATION ${manual})
install(FILES LICENSE DESTINATION ${manual} RENAME copyright)
install(DIRECTORY docs DESTINATION ${manual})
install(DIRECTORY apps/examples apps/algorithms DESTINATION ${manual}/apps)

set(package ${CMAKE_INSTALL_LIBDIR}/cmake/weir)
write_basic_package_version_file(weir-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(EXPORT weir NAMESPACE weir:: FILE weir-targets.cmake DESTINATION ${package})
install(FILES cmake/weir-config.cmake ${PROJECT_BINARY_DIR}/weir-config-version.cmake
        DESTINATION ${package})

# Flags, not Requires.private. That would make users of the shared library install every -dev
# package, and users of the static one all that libarchive is made of.
list(JOIN needed_flags " " private_flags)
foreach(folder LIBDIR INCLUDEDIR)
  file(RELATIVE_PATH relative_${folder} ${CMAKE_INSTALL_PREFIX} ${CMAKE_INSTALL_FULL_${folder}})
endforeach()
file(RELATIVE_PATH relative_prefix ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_PREFIX})
string(REGEX REPLACE "/$" "" relative_prefix ${relative_prefix})
configure_file(cmake/weir.pc.in weir.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/weir.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

if(TARGET weir_command)
  install(TARGETS weir_command)
  include(cmake/manual.cmake)
endif()

if(TARGET weir_driver)
  install(TARGETS weir_driver DESTINATION ${CMAKE_INSTALL_LIBDIR}/weir)
  # Written while installing, since `cmake --install --prefix` and CPack choose their own prefix.
  string(CONFIGURE [[
    get_filename_component(weir_prefix "${CMAKE_INSTALL_PREFIX}/" ABSOLUTE)
    get_filename_component(weir_driver "@CMAKE_INSTALL_LIBDIR@/weir/$<TARGET_FILE_NAME:weir_driver>"
                           ABSOLUTE BASE_DIR "${weir_prefix}")
    file(REMOVE "@PROJECT_BINARY_DIR@/weir-sim.icd") # root may have written the last one
    file(WRITE "@PROJECT_BINARY_DIR@/weir-sim.icd" "${weir_driver}\n")
  ]] write_vendor_file @ONLY)
  install(CODE "${write_vendor_file}")
  install(FILES ${PROJECT_BINARY_DIR}/weir-sim.icd DESTINATION ${CMAKE_INSTALL_DATADIR}/weir/vendors)
endif()
