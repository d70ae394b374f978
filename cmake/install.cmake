# What `cmake --install` and CPack deliver. No installed file names the prefix, so the tree can be moved.
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

set(packaging ${PROJECT_SOURCE_DIR}/packaging)
set(made ${PROJECT_BINARY_DIR}/packaging)
file(MAKE_DIRECTORY ${made})

# ---- The ISA library and the headers ----

set(headers ${CMAKE_INSTALL_INCLUDEDIR}/wavefuzz)
set_target_properties(wavefuzz-isa PROPERTIES EXPORT_NAME isa)
add_library(wavefuzz-plugin INTERFACE)
set_target_properties(wavefuzz-plugin PROPERTIES EXPORT_NAME plugin)
install(TARGETS wavefuzz-isa wavefuzz-plugin EXPORT wavefuzz INCLUDES DESTINATION ${headers})
install(FILES isa/isa.h DESTINATION ${headers}/isa)
install(FILES isa/source/source.h DESTINATION ${headers}/isa/source)
install(FILES isa/kernel/descriptor.h isa/kernel/relocation.h isa/kernel/section.h DESTINATION ${headers}/isa/kernel)
install(FILES isa/gcn/vgpr_msb.h DESTINATION ${headers}/isa/gcn)
install(FILES oracles/wavefuzz_plugin.h DESTINATION ${headers})

install(EXPORT wavefuzz NAMESPACE wavefuzz:: FILE wavefuzz-config.cmake DESTINATION ${CMAKE_INSTALL_LIBDIR}/cmake/wavefuzz)
write_basic_package_version_file(${made}/wavefuzz-config-version.cmake COMPATIBILITY SameMajorVersion)
install(FILES ${made}/wavefuzz-config-version.cmake DESTINATION ${CMAKE_INSTALL_LIBDIR}/cmake/wavefuzz)

file(RELATIVE_PATH headers_from_pkgconfig ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_FULL_INCLUDEDIR}/wavefuzz)
configure_file(${packaging}/wavefuzz.pc.in ${made}/wavefuzz.pc @ONLY)
install(FILES ${made}/wavefuzz.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

if(WF_CORE_ONLY)
  return()
endif()

# ---- The program. It finds its parts from its own path (oracles/base/files.c), so these folders are fixed. ----

install(TARGETS wavefuzz DESTINATION bin)
install(TARGETS wavefuzz-mutator-afl wavefuzz-fork-server DESTINATION libexec/wavefuzz)
install(PROGRAMS ${WF_HARNESSES} DESTINATION libexec/wavefuzz) # never stripped: a crash is named by its functions

# The data is whatever the built program has in data/.
file(GLOB links ${PROJECT_BINARY_DIR}/data/*)
foreach(link ${links})
  file(REAL_PATH ${link} path)
  if(IS_DIRECTORY ${path})
    install(DIRECTORY ${path} DESTINATION share/wavefuzz)
  elseif(EXISTS ${path})
    install(FILES ${path} DESTINATION share/wavefuzz)
  endif()
endforeach()

add_custom_command(
  OUTPUT ${made}/wavefuzz.1
  COMMAND ${packaging}/make-manual.sh $<TARGET_FILE:wavefuzz> ${made}/wavefuzz.1
  DEPENDS wavefuzz ${packaging}/make-manual.sh ${packaging}/manual-ending.roff
  COMMENT "Writing the man page"
  VERBATIM)
add_custom_target(manual ALL DEPENDS ${made}/wavefuzz.1)
install(FILES ${made}/wavefuzz.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES ${packaging}/completion.bash DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions RENAME wavefuzz)
install(FILES README.md CONTRIBUTING.md TYPE DOC)
install(DIRECTORY docs TYPE DOC USE_SOURCE_PERMISSIONS PATTERN __pycache__ EXCLUDE)

# ---- Packages ----

set(CPACK_GENERATOR TGZ)
find_program(WF_SHLIBDEPS dpkg-shlibdeps)
if(WF_SHLIBDEPS)
  list(APPEND CPACK_GENERATOR DEB)
endif()
set(CPACK_PACKAGE_CONTACT wavefuzz CACHE STRING "The Maintainer field of the .deb")
set(CPACK_PACKAGE_VENDOR wavefuzz)
set(CPACK_PACKAGE_FILE_NAME wavefuzz-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_PACKAGE_DESCRIPTION "Fuzzing and differential testing for AMD GPU machine code, with a decoder and
assembler of its own as a C library.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "afl++, llvm")
set(CPACK_SOURCE_GENERATOR "")
include(CPack)
