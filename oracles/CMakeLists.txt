file(GLOB sources CONFIGURE_DEPENDS base/*.c cases/*.c kernels/*.c subjects/*.c subjects/*/*.c judge/*.c code/*.c code/*/*.c sweep/*.c learn/*.c)
add_library(wavefuzz-oracles STATIC ${sources})
target_compile_options(wavefuzz-oracles PRIVATE ${WF_WARNINGS})
target_link_libraries(wavefuzz-oracles PUBLIC wavefuzz-isa PkgConfig::WF_LIBRARIES ${CMAKE_DL_LIBS})

add_library(wavefuzz-fork-server MODULE base/preload/fork_server.c base/monitor.c base/preload/streams.c)
target_compile_options(wavefuzz-fork-server PRIVATE ${WF_WARNINGS} -fno-sanitize=all) # it is loaded into other programs
target_link_libraries(wavefuzz-fork-server PRIVATE ${CMAKE_DL_LIBS})
target_link_options(wavefuzz-fork-server PRIVATE -fno-sanitize=all)
set_target_properties(wavefuzz-fork-server PROPERTIES PREFIX "" LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
add_dependencies(wavefuzz-oracles wavefuzz-fork-server)
