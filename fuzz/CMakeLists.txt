file(GLOB sources CONFIGURE_DEPENDS campaign/*.c bench/*.c cli/*.c)
add_library(wavefuzz-program OBJECT ${sources} harness/settings.c mutate/catalogue.c mutate/source_file.c mutate/template.c)
target_compile_options(wavefuzz-program PRIVATE ${WF_WARNINGS})
target_link_libraries(wavefuzz-program PUBLIC wavefuzz-triage m)
add_executable(wavefuzz)
target_link_libraries(wavefuzz PRIVATE wavefuzz-program)

# The program finds its data in data/ beside it.
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/data)
foreach(path oracles/instrument oracles/recorded oracles/judge/departures.tsv oracles/judge/amd-tables.tsv oracles/judge/fields.tsv triage/describe/usage.tsv
             triage/report/report.html seeds)
  cmake_path(GET path FILENAME name)
  file(CREATE_LINK ${PROJECT_SOURCE_DIR}/${path} ${PROJECT_BINARY_DIR}/data/${name} SYMBOLIC)
endforeach()

# The mutators are not under test, so they are built plainly, with a plain core of their own: as AFL++'s library,
# and as one object for libFuzzer's harnesses, in which every name but those of the mutators is local.
add_library(wavefuzz-mutators OBJECT mutate/mutate.c mutate/catalogue.c mutate/fields.c mutate/guided.c mutate/source_file.c
            mutate/syntax.c mutate/template.c mutate/text.c harness/settings.c ../oracles/cases/packed.c ../oracles/cases/patterns.c)
add_library(wavefuzz-mutator-afl MODULE mutate/for_afl.c)
target_link_libraries(wavefuzz-mutator-afl PRIVATE wavefuzz-mutators wavefuzz-isa -Wl,--exclude-libs,ALL)
set_target_properties(wavefuzz-mutators wavefuzz-mutator-afl PROPERTIES POSITION_INDEPENDENT_CODE ON C_VISIBILITY_PRESET hidden
                      PREFIX "" LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
target_compile_options(wavefuzz-mutators PRIVATE ${WF_WARNINGS})
target_compile_options(wavefuzz-mutator-afl PRIVATE ${WF_WARNINGS})

add_custom_command(
  OUTPUT mutators.o
  COMMAND ${CMAKE_LINKER} -r $<TARGET_OBJECTS:wavefuzz-mutators> $<TARGET_FILE:wavefuzz-isa> -o mutators.o
  COMMAND ${CMAKE_OBJCOPY} --keep-global-symbol=wf_mutate --keep-global-symbol=wf_mutate_source mutators.o
  DEPENDS wavefuzz-mutators $<TARGET_OBJECTS:wavefuzz-mutators> wavefuzz-isa
  COMMAND_EXPAND_LISTS VERBATIM)

# A C++ plug-in that is built with UBSan needs the C++ part of that runtime in the harness that loads it.
list(APPEND WF_LIBRARIES_LDFLAGS -fsanitize-link-c++-runtime -lstdc++)
include(harness/harnesses.cmake)
