// Static libraries.
#include <ar.h>
#include <libelf.h>
#include <stdlib.h>

#include "oracles/code/containers/file_kinds.h"
#include "oracles/code/containers/readers.h"

#define BSD_LONG_NAME "#1/" // the length of the name follows, and the name itself starts the member

// libelf ends its walk in silence at a damaged header, so the members must add up to the whole file.
const char *wf_read_archive(wf_span *file, wf_object_visitor visitor, unsigned depth) {
  (void)elf_version(EV_CURRENT);
  Elf *archive = elf_memory((char *)file->data, file->size), *member = NULL;
  const char *why = NULL;
  size_t end = SARMAG;
  for (Elf_Cmd next = ELF_C_READ_MMAP; archive && !why && (member = elf_begin(-1, next, archive));) {
    const Elf_Arhdr *header = elf_getarhdr(member);
    size_t start = (size_t)elf_getbase(member), name_size = 0;
    if (!header || start > file->size) break;
    // libelf shortens a member that runs past the end, so the size is the header's own.
    size_t size = strtoull(((const struct ar_hdr *)(file->data + start) - 1)->ar_size, NULL, 10);
    if (wf_span_starts(wf_span_of(header->ar_rawname), BSD_LONG_NAME))
      name_size = strtoull(header->ar_rawname + strlen(BSD_LONG_NAME), NULL, 10);
    if (size > file->size - start || name_size > size) break;
    wf_span content = {file->data + start + name_size, size - name_size};
    if (wf_is_container(content) || wf_foreign_kind(content)) why = wf_read_member(content, visitor, depth);
    end = start + size + size % 2;
    next = elf_next(member);
    (void)elf_end(member), member = NULL;
  }
  (void)elf_end(member), (void)elf_end(archive);
  if (!why && end < file->size) why = "the archive is malformed or cut short";
  *file = wf_span_after(*file, file->size);
  return why;
}
