pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)
find_package(Python3 REQUIRED COMPONENTS Interpreter)

file(GLOB c_tests CONFIGURE_DEPENDS */tests/*_test.c)
foreach(source ${c_tests})
  cmake_path(GET source STEM name)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE wavefuzz-triage PkgConfig::CMOCKA)
  add_test(NAME ${name} COMMAND ${name})
  set_tests_properties(${name} PROPERTIES LABELS quick)
endforeach()

add_executable(amd_audit oracles/tests/amd_audit.c)
target_compile_options(amd_audit PRIVATE ${WF_WARNINGS})
target_link_libraries(amd_audit PRIVATE wavefuzz-oracles)

add_executable(count_usage triage/tests/count_usage.c)
target_link_libraries(count_usage PRIVATE wavefuzz-triage)

file(GLOB python_tests CONFIGURE_DEPENDS */tests/*_test.py)
foreach(source ${python_tests})
  cmake_path(GET source STEM name)
  add_test(NAME ${name} COMMAND Python3::Interpreter -B ${source})
  set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE 77 ENVIRONMENT
                       "WF_BUILD=${PROJECT_BINARY_DIR};PYTHONPATH=${PROJECT_SOURCE_DIR}/isa/tests")
endforeach()

# `./run test` runs these. They need only what every Debian and Ubuntu has, and take about a minute together.
set(quick baseline cli complete engines findings generator installed_llvm interfaces long_runs ranking readers release
          source_coverage stopping subjects sweep)
list(TRANSFORM quick APPEND _test)
set_tests_properties(${quick} PROPERTIES LABELS quick)

set_tests_properties(instrumented_test PROPERTIES TIMEOUT 2400) # it compiles a part of LLVM

# Copies of the product with a planted fault, each in build/faulty/NAME.
function(wf_faulty_program name)
  set(folder ${PROJECT_BINARY_DIR}/faulty/${name})
  file(MAKE_DIRECTORY ${folder})
  file(CREATE_LINK ${PROJECT_BINARY_DIR}/data ${folder}/data SYMBOLIC)
  foreach(part wavefuzz-mutator-afl.so wavefuzz-fork-server.so)
    file(CREATE_LINK ${PROJECT_BINARY_DIR}/${part} ${folder}/${part} SYMBOLIC)
  endforeach()
  add_executable(faulty-${name} ${ARGN})
  target_link_libraries(faulty-${name} PRIVATE wavefuzz-program)
  set_target_properties(faulty-${name} PROPERTIES OUTPUT_NAME wavefuzz RUNTIME_OUTPUT_DIRECTORY ${folder})
endfunction()

# The fault is a wrapper around one function of the core, in the program and in its harnesses.
function(wf_wrapped_fault name function)
  wf_faulty_program(${name} fuzz/tests/faulty_${name}.c)
  target_link_options(faulty-${name} PRIVATE -Wl,--wrap=${function})
  set(programs)
  foreach(engine libfuzzer afl)
    set(fault)
    wf_instrument(${engine} fault fuzz/tests/faulty_${name}.c)
    foreach(harness bytes text)
      set(path ${PROJECT_BINARY_DIR}/faulty/${name}/wavefuzz-${harness}-${engine})
      wf_link_harness(${engine} ${path} OBJECTS ${WF_OBJECTS_${harness}_${engine}} ${fault} FLAGS -Wl,--wrap=${function})
      list(APPEND programs ${path})
    endforeach()
  endforeach()
  add_custom_target(faulty-${name}-harnesses ALL DEPENDS ${programs})
  add_dependencies(faulty-${name}-harnesses harnesses)
endfunction()

wf_wrapped_fault(encoder wf_encode)
wf_wrapped_fault(printer wf_print)

# Two opcodes change places in the tables, so both directions are wrong alike.
file(GLOB tables isa/gcn/tables/*.tbl)
add_custom_command(
  OUTPUT swapped_tables.c
  COMMAND ${CMAKE_COMMAND} -E copy_directory ${PROJECT_SOURCE_DIR}/isa/gcn/tables swapped
  COMMAND sed -i -e "s/^v_sub_f32 /v_mul_f32 /" -e t -e "s/^v_mul_f32 /v_sub_f32 /" swapped/vector.tbl
  COMMAND wavefuzz-gen-gcn swapped swapped_tables.c
  DEPENDS wavefuzz-gen-gcn ${tables}
  VERBATIM)
wf_faulty_program(tables ${PROJECT_BINARY_DIR}/swapped_tables.c)
target_compile_options(faulty-tables PRIVATE -O0)

function(wf_test_plugin name source)
  add_library(${name} MODULE triage/tests/${source}.c)
  target_compile_definitions(${name} PRIVATE ${ARGN})
  target_link_libraries(${name} PRIVATE wavefuzz-isa -Wl,--exclude-libs,ALL -s) # stripped, so that no stack tells its crashes apart
  set_target_properties(${name} PROPERTIES PREFIX "")
endfunction()

wf_test_plugin(planted planted)
wf_test_plugin(mutants mutants)
wf_test_plugin(effect-mutants effect_mutants)
foreach(interface fields dialect enc)
  string(TOUPPER ${interface} constant)
  wf_test_plugin(mutants-${interface} mutants INTERFACE=${constant})
endforeach()
