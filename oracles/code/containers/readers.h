// The reader of each kind of container. They find each other's files inside their own.
#ifndef WF_READERS_H
#define WF_READERS_H

#include "oracles/code/containers/containers.h"

#define WF_ELF_MAGIC "\177ELF"

// Reads the container at the start of `file`, and leaves what follows it there. `depth` is the number of
// containers around it. Returns NULL, or what is wrong.
typedef const char *wf_container_reader(wf_span *file, wf_object_visitor visitor, unsigned depth);

wf_container_reader wf_read_elf, wf_read_archive, wf_read_bundle, wf_read_compressed_bundle,
    wf_read_offload_binary;

// Reads containers of any kind that follow each other, with zeros between them.
const char *wf_read_containers(wf_span file, wf_object_visitor visitor, unsigned depth);

// Reads something that a container at this depth holds. If it is no container itself, as bitcode is not, the
// visitor is told that it is left out.
const char *wf_read_member(wf_span member, wf_object_visitor visitor, unsigned depth);

#define WF_BUNDLE_MAGIC "__CLANG_OFFLOAD_BUNDLE__"
#define WF_COMPRESSED_BUNDLE_MAGIC "CCOB"
#define WF_OFFLOAD_MAGIC "\x10\xff\x10\xad"

#endif
