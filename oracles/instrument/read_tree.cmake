# Reads what to build from the checkout's own CMakeLists.txt files, by running them with functions that only take
# notes. It sets:
#   target_sources, tool_sources  the .cpp files of AMDGPU's MC layer, and those of llvm-mc
#   components                    the other libraries of LLVM that those need
#   included_tables               the generated files that they include
#   tablegen_arguments_FILE       the options and the input of the run of llvm-tblgen that writes FILE
#   generated_encoder_sources     the sources that include the output of -gen-emitter

set(mc_layer_folders AsmParser Disassembler MCTargetDesc TargetInfo Utils)

function(note list)
  set_property(GLOBAL APPEND PROPERTY ${list} ${ARGN})
endfunction()

function(note_sources list)
  list(FILTER ARGN INCLUDE REGEX "\\.cpp$")
  list(TRANSFORM ARGN PREPEND ${CMAKE_CURRENT_SOURCE_DIR}/)
  note(${list} ${ARGN})
endfunction()

function(tablegen project output)
  cmake_parse_arguments(given "" "" "DEPENDS;EXTRA_INCLUDES" ${ARGN})
  note(all_tables ${output})
  note(tablegen_arguments_${output} ${given_UNPARSED_ARGUMENTS} ${CMAKE_CURRENT_SOURCE_DIR}/${LLVM_TARGET_DEFINITIONS})
endfunction()

function(add_llvm_component_library name)
  cmake_path(GET CMAKE_CURRENT_SOURCE_DIR FILENAME folder)
  cmake_parse_arguments(given "" "ADD_TO_COMPONENT" "LINK_COMPONENTS;DEPENDS;LINK_LIBS" ${ARGN})
  if(folder IN_LIST mc_layer_folders)
    note_sources(target_sources ${given_UNPARSED_ARGUMENTS})
    note(components ${given_LINK_COMPONENTS})
  endif()
endfunction()

function(add_llvm_tool name)
  note_sources(tool_sources ${ARGN})
  note(components ${LLVM_LINK_COMPONENTS})
endfunction()

foreach(ignored add_llvm_component_group add_llvm_target add_public_tablegen_target)
  function(${ignored})
  endfunction()
endforeach()

add_subdirectory(${target_source} read/target)
add_subdirectory(${LLVM_SOURCE}/tools/llvm-mc read/tool)
foreach(list target_sources tool_sources components all_tables)
  get_property(${list} GLOBAL PROPERTY ${list})
endforeach()
list(FILTER components EXCLUDE REGEX "^(AMDGPU|AllTargets)")
list(REMOVE_DUPLICATES components)

# Follows the includes within the target's folder. Most runs of llvm-tblgen serve only the code generator.
set(unread ${target_sources})
while(unread)
  list(POP_FRONT unread file)
  list(APPEND read ${file})
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${file})
  cmake_path(GET file PARENT_PATH folder)
  file(STRINGS ${file} includes REGEX "^ *# *include *\"")
  list(TRANSFORM includes REPLACE "^[^\"]*\"([^\"]*)\".*" "\\1")
  foreach(name IN LISTS includes)
    # One run writes AMDGPUGenRegisterInfo.inc and AMDGPUGenRegisterInfoEnums.inc.
    foreach(table IN LISTS all_tables)
      cmake_path(GET table STEM stem)
      if(name MATCHES "^${stem}[A-Za-z]*\\.inc$")
        list(APPEND included_tables ${table})
        get_property(tablegen_arguments_${table} GLOBAL PROPERTY tablegen_arguments_${table})
        if("-gen-emitter" IN_LIST tablegen_arguments_${table})
          list(APPEND generated_encoder_sources ${file})
        endif()
      endif()
    endforeach()
    foreach(header ${folder}/${name} ${target_source}/${name})
      cmake_path(NORMAL_PATH header)
      if(EXISTS ${header} AND NOT header IN_LIST read AND NOT header IN_LIST unread)
        list(APPEND unread ${header})
      endif()
    endforeach()
  endforeach()
endwhile()
list(REMOVE_DUPLICATES included_tables)
