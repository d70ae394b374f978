# Builds the llvm-mc of a checkout, with AMDGPU as its one target, for `wavefuzz instrument`. AMDGPU's MC layer gets
# assertions, sanitizers and coverage, and the rest of LLVM is linked from libraries that are already built.
#   LLVM_SOURCE  the checkout's llvm/ folder
#   LLVM_CONFIG  the llvm-config of the installation or build tree that lends headers, libraries and llvm-tblgen
cmake_minimum_required(VERSION 3.20)
project(instrumented-llvm-mc LANGUAGES C CXX)

set(target_source ${LLVM_SOURCE}/lib/Target/AMDGPU)
set(generated ${PROJECT_BINARY_DIR}/generated)
include(read_tree.cmake)

function(ask_llvm_config variable)
  execute_process(COMMAND ${LLVM_CONFIG} ${ARGN} OUTPUT_VARIABLE answer COMMAND_ERROR_IS_FATAL ANY)
  separate_arguments(answer UNIX_COMMAND "${answer}")
  set(${variable} ${answer} PARENT_SCOPE)
endfunction()

ask_llvm_config(llvm_flags --cxxflags)
ask_llvm_config(llvm_libraries --link-static --libfiles ${components})
ask_llvm_config(system_libraries --link-static --system-libs ${components})
set(llvm_includes ${llvm_flags})
list(FILTER llvm_includes INCLUDE REGEX "^-I")
cmake_path(REPLACE_FILENAME LLVM_CONFIG llvm-tblgen OUTPUT_VARIABLE llvm_tblgen)

# llvm-config names every library that any part of LLVM can use, whether or not its package is installed.
foreach(library IN LISTS system_libraries)
  string(REGEX REPLACE "^-l" "" name ${library})
  find_library(path_of_${name} ${name})
  if(path_of_${name} OR EXISTS ${library})
    list(APPEND llvm_libraries ${library})
  endif()
endforeach()

# ---- TableGen ----

# llvm-mc registers the targets that these files list.
foreach(kind TARGET:Targets ASM_PARSER:AsmParsers ASM_PRINTER:AsmPrinters DISASSEMBLER:Disassemblers TARGETMCA:TargetMCAs)
  string(REGEX MATCH "(.*):(.*)" _ ${kind})
  file(CONFIGURE OUTPUT ${generated}/llvm/Config/${CMAKE_MATCH_2}.def
       CONTENT "LLVM_${CMAKE_MATCH_1}(AMDGPU)\n#undef LLVM_${CMAKE_MATCH_1}\n")
endforeach()

foreach(table IN LISTS included_tables)
  add_custom_command(OUTPUT ${generated}/${table}
    COMMAND ${llvm_tblgen} ${tablegen_arguments_${table}} -I${target_source} ${llvm_includes}
            --write-if-changed -o ${generated}/${table} -d ${generated}/${table}.d
    DEPENDS ${llvm_tblgen} DEPFILE ${generated}/${table}.d COMMENT "Generating ${table}")
  list(APPEND tables ${generated}/${table})
endforeach()

# This is built by a call of its own, before the rest: a run of llvm-tblgen may write more files than the one it names.
add_custom_target(tables DEPENDS ${tables})

# ---- Compiling ----

# Paths in assertions, stacks and coverage are those of `git diff`, wherever the checkout is.
add_compile_options(-O1 -gline-tables-only -fno-omit-frame-pointer -fno-optimize-sibling-calls -fno-pie -w
  -ffile-compilation-dir=. -ffile-prefix-map=${LLVM_SOURCE}=llvm -ffile-prefix-map=${generated}=generated
  "$<$<COMPILE_LANGUAGE:CXX>:${llvm_flags};-UNDEBUG>")
include_directories(${generated} ${target_source})

# vptr and function need type information that LLVM's libraries lack.
set(sanitizers -fsanitize=address,undefined -fno-sanitize=vptr,function)

# The generated encoder is one function, which takes many minutes to optimize or to instrument.
file(CONFIGURE OUTPUT uninstrumented.txt CONTENT "fun:*getBinaryCodeForInstr*\n")
set_source_files_properties(${generated_encoder_sources} PROPERTIES COMPILE_OPTIONS -O0)

# Edges guide the search, in generated code too. Lines are counted only in the target's written code.
file(CONFIGURE OUTPUT counted-files.txt CONTENT
     "source:*.inc=skip\nsource:*/include/llvm/*=skip\nsource:*/include/c\\+\\+/*=skip\ndefault:allow\n")
add_library(mc-layer OBJECT ${target_sources})
target_compile_options(mc-layer PRIVATE ${sanitizers} -fsanitize-ignorelist=${PROJECT_BINARY_DIR}/uninstrumented.txt
  -fsanitize=fuzzer-no-link -fno-sanitize-coverage=stack-depth,indirect-calls
  -fsanitize-coverage-ignorelist=${PROJECT_BINARY_DIR}/uninstrumented.txt
  -fprofile-instr-generate -fcoverage-mapping -fprofile-list=${PROJECT_BINARY_DIR}/counted-files.txt)

# The host's own target is not linked, so llvm-mc must not know of it.
set(host_free "#include_next <llvm/Config/llvm-config.h>\n")
foreach(part TARGET ASMPARSER ASMPRINTER DISASSEMBLER)
  string(APPEND host_free "#undef LLVM_NATIVE_${part}\n")
endforeach()
file(CONFIGURE OUTPUT tool/llvm/Config/llvm-config.h CONTENT ${host_free})

add_executable(llvm-mc ${tool_sources} hooks.c)
target_include_directories(llvm-mc PRIVATE ${PROJECT_BINARY_DIR}/tool)
target_link_libraries(llvm-mc PRIVATE mc-layer ${llvm_libraries})
target_link_options(llvm-mc PRIVATE ${sanitizers} -no-pie -Wl,--as-needed -Wl,--export-dynamic-symbol=wf_hooks)

# wavefuzz and the sanitizers look for it beside the program.
cmake_path(REPLACE_FILENAME LLVM_CONFIG llvm-symbolizer OUTPUT_VARIABLE symbolizer)
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/../bin)
file(CREATE_LINK ${symbolizer} ${PROJECT_BINARY_DIR}/../bin/llvm-symbolizer SYMBOLIC)
