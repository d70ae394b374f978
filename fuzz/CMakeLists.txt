file(GLOB sources CONFIGURE_DEPENDS *.c cli/*.c)
add_library(wavefuzz-program OBJECT ${sources})
target_compile_options(wavefuzz-program PRIVATE ${WF_WARNINGS})
target_link_libraries(wavefuzz-program PUBLIC wavefuzz-triage)
add_executable(wavefuzz)
target_link_libraries(wavefuzz PRIVATE wavefuzz-program)

# The program finds its data in data/ beside it.
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/data)
foreach(path oracles/recorded oracles/departures.tsv seeds)
  cmake_path(GET path FILENAME name)
  file(CREATE_LINK ${PROJECT_SOURCE_DIR}/${path} ${PROJECT_BINARY_DIR}/data/${name} SYMBOLIC)
endforeach()

include(harness/harnesses.cmake)
