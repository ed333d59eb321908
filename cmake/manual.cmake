# The manual page, which the command writes from its own tables, and completion for three shells.
set(completion ${PROJECT_SOURCE_DIR}/apps/cli/completion)
install(FILES ${completion}/weir.bash RENAME weir
        DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
install(FILES ${completion}/weir.zsh RENAME _weir
        DESTINATION ${CMAKE_INSTALL_DATADIR}/zsh/site-functions)
install(FILES ${completion}/weir.fish DESTINATION ${CMAKE_INSTALL_DATADIR}/fish/vendor_completions.d)

# A sanitized command may not start in a randomised address space, and is not for installing.
if(WEIR_SANITIZE OR (CMAKE_CROSSCOMPILING AND NOT CMAKE_CROSSCOMPILING_EMULATOR))
  message(STATUS "weir cannot run during this build, so `weir --manual` must write its manual page")
  return()
endif()
add_custom_command(OUTPUT weir.1 COMMAND weir_command --manual > weir.1 DEPENDS weir_command)
add_custom_target(weir_manual ALL DEPENDS weir.1)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/weir.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
