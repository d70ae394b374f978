file(GLOB generator_sources CONFIGURE_DEPENDS gcn/gen/*.c)
add_executable(wavefuzz-gen ${generator_sources})
target_compile_options(wavefuzz-gen PRIVATE ${WF_WARNINGS})

file(GLOB tables CONFIGURE_DEPENDS gcn/tables/*.tbl)
add_custom_command(
  OUTPUT gcn_tables.c
  COMMAND wavefuzz-gen ${CMAKE_CURRENT_SOURCE_DIR}/gcn/tables gcn_tables.c
  DEPENDS wavefuzz-gen ${tables}
  COMMENT "Compiling the GCN tables")

# Only data, so the harnesses share it as it is.
add_library(wavefuzz-tables OBJECT gcn_tables.c)
set_target_properties(wavefuzz-tables PROPERTIES POSITION_INDEPENDENT_CODE ON)

file(GLOB sources CONFIGURE_DEPENDS *.c gcn/*.c source/*.c)
add_library(wavefuzz-isa STATIC ${sources} $<TARGET_OBJECTS:wavefuzz-tables>)
target_compile_options(wavefuzz-isa PRIVATE ${WF_WARNINGS} -fno-semantic-interposition)
set_target_properties(wavefuzz-isa PROPERTIES POSITION_INDEPENDENT_CODE ON)
set(WF_ISA_SOURCES ${sources} PARENT_SCOPE)
