# The program prints its own man page and completion scripts, from its table of commands.
set(printed ${CMAKE_CURRENT_BINARY_DIR})
add_custom_command(TARGET scenesync POST_BUILD
  COMMAND scenesync manual > ${printed}/scenesync.1
  COMMAND scenesync completion bash > ${printed}/scenesync.bash
  COMMAND scenesync completion zsh > ${printed}/_scenesync)
install(FILES ${printed}/scenesync.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES ${printed}/scenesync.bash RENAME scenesync
  DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
install(FILES ${printed}/_scenesync DESTINATION ${CMAKE_INSTALL_DATADIR}/zsh/site-functions)
