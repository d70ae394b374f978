foreach(family gcn r600)
  file(GLOB generator_sources CONFIGURE_DEPENDS gen/*.c ${family}/gen/*.c)
  add_executable(wavefuzz-gen-${family} ${generator_sources})
  target_compile_options(wavefuzz-gen-${family} PRIVATE ${WF_WARNINGS})
  file(GLOB tables CONFIGURE_DEPENDS ${family}/tables/*.tbl)
  add_custom_command(
    OUTPUT ${family}_tables.c
    COMMAND wavefuzz-gen-${family} ${CMAKE_CURRENT_SOURCE_DIR}/${family}/tables ${family}_tables.c
    DEPENDS wavefuzz-gen-${family} ${tables}
    COMMENT "Compiling the tables of ${family}")
endforeach()

# Data and code with no branches, so the harnesses share it as it is.
add_library(wavefuzz-tables OBJECT gcn_tables.c r600_tables.c)
set_target_properties(wavefuzz-tables PROPERTIES POSITION_INDEPENDENT_CODE ON)
target_compile_options(wavefuzz-tables PRIVATE -O1) # more only makes the build slower

file(GLOB sources CONFIGURE_DEPENDS *.c gcn/*.c kernel/*.c r600/*.c source/*.c text/*.c)
add_library(wavefuzz-isa STATIC ${sources} $<TARGET_OBJECTS:wavefuzz-tables>)
target_compile_options(wavefuzz-isa PRIVATE ${WF_WARNINGS} -fno-semantic-interposition)
# A wide load of words that were just stored one by one has to wait for them. And on x86, gcc clears a unit with
# `rep stos`, which takes longer to start than libc's memset takes to finish.
target_compile_options(wavefuzz-isa PRIVATE -fno-tree-slp-vectorize)
include(CheckCCompilerFlag)
check_c_compiler_flag(-mstringop-strategy=libcall WF_HAS_STRINGOP_STRATEGY)
if(WF_HAS_STRINGOP_STRATEGY)
  target_compile_options(wavefuzz-isa PRIVATE -mstringop-strategy=libcall)
endif()
set_target_properties(wavefuzz-isa PROPERTIES POSITION_INDEPENDENT_CODE ON)
set(WF_ISA_SOURCES ${sources} PARENT_SCOPE)
