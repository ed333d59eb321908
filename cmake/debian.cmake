# The Debian package that cpack makes: the command and the libraries in one.
set(CPACK_GENERATOR DEB)
set(CPACK_SOURCE_GENERATOR "")
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "The weir authors" CACHE STRING "The package's maintainer")
set(CPACK_PACKAGE_DESCRIPTION
    "weir runs PageRank, BFS, shortest paths and connected components, streaming a
compressed store from disk within a memory budget. This package has the
command, and the shared and static C libraries with their headers.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ
                                                GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)

# Staged with DESTDIR, so that the vendor file names /usr and not the staging folder.
set(CPACK_SET_DESTDIR ON)
set(CPACK_INSTALL_PREFIX /usr)

# dpkg-shlibdeps adds the shared libraries. These are for linking the static one.
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
list(JOIN needed_packages ", " CPACK_DEBIAN_PACKAGE_DEPENDS)
if(WEIR_SIM)
  set(CPACK_DEBIAN_PACKAGE_RECOMMENDS clang)
endif()
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "pkg-config, cmake, bash-completion")
if(WEIR_OPENCL)
  string(APPEND CPACK_DEBIAN_PACKAGE_SUGGESTS ", pocl-opencl-icd | opencl-icd")
endif()

set(release ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
file(CONFIGURE OUTPUT debian/shlibs CONTENT "libweir ${PROJECT_VERSION_MAJOR} weir (>= ${release})\n")
# CPack runs ldconfig only for /usr/lib itself, and not for a multiarch folder.
file(CONFIGURE OUTPUT debian/triggers CONTENT "activate-noawait ldconfig\n")
set(CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA ${PROJECT_BINARY_DIR}/debian/shlibs
                                       ${PROJECT_BINARY_DIR}/debian/triggers)
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)
include(CPack)
