#include "oracles/subjects/coverage/sections.h"

#include <fcntl.h>
#include <unistd.h>

Elf *wf_map_elf(const char *path) {
  int descriptor = open(path, O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) return NULL;
  Elf *file = elf_version(EV_CURRENT) ? elf_begin(descriptor, ELF_C_READ_MMAP, NULL) : NULL;
  if (file) (void)elf_cntl(file, ELF_C_FDREAD);
  (void)close(descriptor);
  return file;
}

wf_elf_section wf_section_named(Elf *file, const char *name) {
  size_t names = 0;
  if (!file || elf_getshdrstrndx(file, &names)) return (wf_elf_section){0};
  for (Elf_Scn *section = NULL; (section = elf_nextscn(file, section));) {
    GElf_Shdr header;
    const char *own = gelf_getshdr(section, &header) ? elf_strptr(file, names, header.sh_name) : NULL;
    if (!own || strcmp(own, name) != 0) continue;
    const Elf_Data *data = elf_rawdata(section, NULL);
    return (wf_elf_section){header.sh_addr, header.sh_size,
                            data && data->d_buf ? (wf_span){data->d_buf, data->d_size} : (wf_span){0}};
  }
  return (wf_elf_section){0};
}
