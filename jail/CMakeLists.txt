add_executable(jail main.cc confinement.cc home.cc local_sockets.cc requests.cc supervisor.cc)
target_link_libraries(jail PRIVATE PkgConfig::libseccomp)
set_target_properties(jail PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${HELPER_DIR})
install(TARGETS jail RUNTIME_DEPENDENCY_SET libraries DESTINATION ${HELPER_DIR})
