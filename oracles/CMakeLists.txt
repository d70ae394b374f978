file(GLOB sources CONFIGURE_DEPENDS *.c base/*.c containers/*.c subjects/*.c)
add_library(wavefuzz-oracles STATIC ${sources})
target_compile_options(wavefuzz-oracles PRIVATE ${WF_WARNINGS})
target_link_libraries(wavefuzz-oracles PUBLIC wavefuzz-isa PkgConfig::WF_LIBRARIES ${CMAKE_DL_LIBS})
