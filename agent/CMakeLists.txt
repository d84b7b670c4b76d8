add_library(agent MODULE coverage.cc covered_object.cc crashes.cc processor.cc signal_masks.cc)
# It is loaded into processes that bring their own libstdc++, so it must need none.
target_compile_options(agent PRIVATE -fno-exceptions -fno-rtti -fno-threadsafe-statics)
target_link_options(agent PRIVATE -Wl,--as-needed -Wl,--no-undefined -Wl,-z,now)
target_link_libraries(agent PRIVATE ${CMAKE_DL_LIBS})
if(CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64")
  find_library(ZYDIS Zydis REQUIRED)
  target_link_libraries(agent PRIVATE ${ZYDIS})
endif()
set_target_properties(agent PROPERTIES
  PREFIX ""
  LINKER_LANGUAGE C
  CXX_VISIBILITY_PRESET hidden
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${HELPER_DIR})
install(TARGETS agent RUNTIME_DEPENDENCY_SET libraries DESTINATION ${HELPER_DIR})
