# Each engine has its own compiler, whatever builds the rest, so the harnesses are custom commands.

find_program(WF_COMPILER_libfuzzer NAMES clang clang-14)
find_program(WF_COMPILER_afl NAMES afl-clang-fast)
set(WF_SANITIZE -g -O2 -fno-omit-frame-pointer -fsanitize=address,undefined -fno-sanitize-recover=all CACHE INTERNAL "")

# Compiles sources for one engine, and appends the objects to the list named by `result`.
function(wf_instrument engine result)
  set(feedback)
  # Tracing every comparison costs more than the dictionaries leave it to find, and only that reads indirect calls.
  if(engine STREQUAL libfuzzer)
    set(feedback -fsanitize=fuzzer-no-link -fno-sanitize-coverage=trace-cmp,indirect-calls)
  endif()
  # The sanitizers keep each path as it is given, and an installed harness must not name the checkout.
  file(RELATIVE_PATH top ${CMAKE_CURRENT_BINARY_DIR} ${PROJECT_SOURCE_DIR}/isa)
  cmake_path(GET top PARENT_PATH top)
  foreach(source ${ARGN})
    cmake_path(ABSOLUTE_PATH source BASE_DIRECTORY ${PROJECT_SOURCE_DIR})
    file(RELATIVE_PATH path ${PROJECT_SOURCE_DIR} ${source})
    string(REPLACE / - name ${path})
    set(object ${CMAKE_CURRENT_BINARY_DIR}/${engine}-${name}.o)
    add_custom_command(
      OUTPUT ${object}
      COMMAND ${CMAKE_COMMAND} -E env AFL_QUIET=1 ${WF_COMPILER_${engine}} -std=gnu11 -D_GNU_SOURCE ${WF_SANITIZE}
              ${feedback} ${WF_WARNINGS} -I./${top} ${WF_LIBRARIES_CFLAGS} -MD -MF ${object}.d
              -fdebug-compilation-dir=. -c ./${top}/${path} -o ${object}
      DEPENDS ${source}
      DEPFILE ${object}.d
      COMMENT "Building ${name} for ${engine}"
      COMMAND_EXPAND_LISTS VERBATIM)
    list(APPEND ${result} ${object})
  endforeach()
  set(${result} ${${result}} PARENT_SCOPE)
endfunction()

# Links the program at `path` from objects and flags. With afl-clang-fast, -fsanitize=fuzzer brings in
# AFL++'s persistent driver, which takes its inputs from shared memory.
#
# A harness is not position-independent. Where vm.mmap_rnd_bits is 32, the kernel may load such a program into the
# fixed range that clang 14's AddressSanitizer takes for its heap, and it crashes at start (llvm-project 57653).
function(wf_link_harness engine path)
  cmake_parse_arguments(PARSE_ARGV 2 with "" "" "OBJECTS;FLAGS")
  set(plain $<TARGET_OBJECTS:wavefuzz-tables> $<TARGET_FILE:wavefuzz-oracles>)
  add_custom_command(
    OUTPUT ${path}
    COMMAND ${CMAKE_COMMAND} -E env AFL_QUIET=1 ${WF_COMPILER_${engine}} ${WF_SANITIZE} -fsanitize=fuzzer -no-pie
            ${with_OBJECTS} ${plain} ${with_FLAGS} ${WF_LIBRARIES_LDFLAGS} -Wl,--export-dynamic-symbol=__afl_*
            -Wl,--export-dynamic-symbol=__sanitizer_cov_* -Wl,--as-needed -o ${path}
    DEPENDS ${with_OBJECTS} wavefuzz-feedback-${engine} wavefuzz-tables wavefuzz-oracles $<TARGET_OBJECTS:wavefuzz-tables>
    COMMENT "Linking ${path}"
    COMMAND_EXPAND_LISTS VERBATIM)
endfunction()

file(GLOB code_readers CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/oracles/code/containers/*.c
     ${PROJECT_SOURCE_DIR}/oracles/code/dumps/*.c)
list(APPEND code_readers oracles/code/import.c oracles/code/run_lines.c oracles/code/source_lines.c oracles/cases/constants.c
     oracles/base/message_pack.c)
set(programs)
foreach(engine libfuzzer afl)
  if(NOT WF_COMPILER_${engine})
    message(WARNING "There is no compiler for ${engine}, so its harnesses are not built")
    continue()
  endif()
  set(core)
  set(readers)
  wf_instrument(${engine} core ${WF_ISA_SOURCES} oracles/judge/laws.c oracles/cases/packed.c)
  set(common)
  wf_instrument(${engine} common fuzz/harness/harness.c fuzz/harness/settings.c fuzz/harness/plugin.c fuzz/harness/sort.c)
  add_library(wavefuzz-feedback-${engine} OBJECT harness/feedback.c) # plain: its branches are no coverage
  target_compile_definitions(wavefuzz-feedback-${engine} PRIVATE WF_FOR_${engine})
  target_compile_options(wavefuzz-feedback-${engine} PRIVATE ${WF_WARNINGS})
  list(APPEND common $<TARGET_OBJECTS:wavefuzz-feedback-${engine}>)
  if(engine STREQUAL libfuzzer)
    wf_instrument(${engine} common fuzz/mutate/for_libfuzzer.c)
    list(APPEND common ${CMAKE_CURRENT_BINARY_DIR}/mutators.o)
  endif()
  wf_instrument(${engine} readers oracles/base/memory.c oracles/base/map.c oracles/base/files.c oracles/base/elf_file.c oracles/cases/case.c
                oracles/cases/inputs.c oracles/cases/recording.c ${code_readers})
  set(empty)
  wf_instrument(${engine} empty fuzz/harness/empty.c)
  wf_link_harness(${engine} ${PROJECT_BINARY_DIR}/wavefuzz-empty-${engine} OBJECTS ${empty})
  list(APPEND programs ${PROJECT_BINARY_DIR}/wavefuzz-empty-${engine})
  foreach(name bytes text source files)
    set(objects ${core})
    wf_instrument(${engine} objects fuzz/harness/${name}.c)
    if(name STREQUAL files)
      list(APPEND objects ${readers})
    elseif(NOT name STREQUAL source)
      list(APPEND objects ${common})
    elseif(engine STREQUAL libfuzzer)
      wf_instrument(${engine} objects fuzz/mutate/source_for_libfuzzer.c)
      list(APPEND objects ${CMAKE_CURRENT_BINARY_DIR}/mutators.o)
    endif()
    wf_link_harness(${engine} ${PROJECT_BINARY_DIR}/wavefuzz-${name}-${engine} OBJECTS ${objects})
    list(APPEND programs ${PROJECT_BINARY_DIR}/wavefuzz-${name}-${engine})
    set(WF_OBJECTS_${name}_${engine} ${objects} PARENT_SCOPE)
  endforeach()
endforeach()
add_custom_target(harnesses ALL DEPENDS ${programs})
set(WF_HARNESSES ${programs} PARENT_SCOPE)
